// A specialisation constant with a default of 0 or 1 often only stands in for the host's value.
#ifndef KCHECK_CHECKS_CORE_PLACEHOLDERS_H
#define KCHECK_CHECKS_CORE_PLACEHOLDERS_H

#include "checks/core/faults.h"

// Whether the fault's line runs cleanly once such constants have another value.
bool fault_follows_placeholder(const CheckContext *context, const Fault *fault);

#endif
