// What the parts of the data-race check ask about a race.
#ifndef KCHECK_CHECKS_SYNC_DATA_RACE_RACE_H
#define KCHECK_CHECKS_SYNC_DATA_RACE_RACE_H

#include "checks/core/faults.h"

void race_weigh(const CheckContext *context, Fault *fault);

static inline const IrInst *inst_of(const CheckContext *context, IrValue value) {
    return &context->kernel->insts[value];
}

static inline IrSpace space_of(const CheckContext *context, const Event *event) {
    const IrObject *object = fault_object(context, event->object);
    return object ? object->space : SPACE_GLOBAL;
}

// counts[i] += 1, as a load and a store through one pointer.
static inline bool is_plain_update(const CheckContext *context, const Event *event) {
    const IrKernel *kernel = context->kernel;
    IrOp first = inst_of(context, event->other)->op;
    IrOp second = inst_of(context, event->inst)->op;
    return first == IR_LOAD && second == IR_STORE &&
           context->flow->leaders[ir_arg(kernel, event->other, 0)] ==
               context->flow->leaders[ir_arg(kernel, event->inst, 0)];
}

static inline unsigned traits_of_both(const CheckContext *context, const Event *event) {
    return operand_traits(context->flow, event->inst) | operand_traits(context->flow, event->other);
}

static inline bool uses_builtin(const IrKernel *kernel, unsigned kind) {
    for (IrValue value = kernel->blocks[0].first; value < kernel->blocks[0].end; value++)
        if (kernel->insts[value].op == IR_BUILTIN && kernel->insts[value].kind == kind)
            return true;
    return false;
}

#endif
