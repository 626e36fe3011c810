// The parts of the constant-pointer check that have files of their own.
#ifndef KCHECK_CHECKS_PORTABILITY_CONSTANT_POINTER_PARTS_H
#define KCHECK_CHECKS_PORTABILITY_CONSTANT_POINTER_PARTS_H

#include "checks/core/check.h"

// __constant data that the user declared, as a variable or a parameter.
static inline bool is_constant_data(const IrObject *object) {
    return object->space == SPACE_CONSTANT && !object->is_hidden;
}

// The __constant object that the instruction loads from, or 0.
static inline IrObjectId constant_loaded_by(const CheckContext *context, IrValue value) {
    const IrKernel *kernel = context->kernel;
    if (kernel->insts[value].op != IR_LOAD)
        return 0;
    IrObjectId object = context->flow->origins[ir_arg(kernel, value, 0)];
    return object && is_constant_data(&kernel->objects[object]) ? object : 0;
}

const char *space_keyword(IrSpace space); // "__global"

// Each sets `reported` for the objects that it reports, and passes over those already set.
void constant_check_sizes(CheckContext *context, bool *reported);
void constant_check_indexing(CheckContext *context, bool *reported);

#endif
