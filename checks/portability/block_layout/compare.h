// Runs a shader under both layouts that an OpenGL driver may give a `packed` or `shared` block,
// and shows where the same accesses land.
#ifndef KCHECK_CHECKS_PORTABILITY_BLOCK_LAYOUT_COMPARE_H
#define KCHECK_CHECKS_PORTABILITY_BLOCK_LAYOUT_COMPARE_H

#include "checks/core/check.h"

// Whether the object is an OpenGL block whose layout the source leaves to the driver.
bool layout_is_drivers_choice(const CheckContext *context, IrObjectId object);

// Confirms the finding if some access to the object lands elsewhere once it is padded as std140.
// Returns the first such instruction, or IR_NONE if no run showed one.
IrValue layout_compare_confirm(const CheckContext *context, Finding *finding, IrObjectId object);

#endif
