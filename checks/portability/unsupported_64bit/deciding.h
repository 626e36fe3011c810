// A float that came from doubles may round the other way once they are floats too.
#ifndef KCHECK_CHECKS_PORTABILITY_UNSUPPORTED_64BIT_DECIDING_H
#define KCHECK_CHECKS_PORTABILITY_UNSUPPORTED_64BIT_DECIDING_H

#include "checks/core/check.h"

// A double whose value a float holds exactly.
bool holds_a_float(const IrKernel *kernel, IrValue value);

// Whether such a float, or one computed from it, is compared or made a whole number. It is not
// followed through memory.
bool rounding_decides(const IrKernel *kernel);

#endif
