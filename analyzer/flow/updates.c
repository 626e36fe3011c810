// Recognises an update, such as `counts[i] += 1`: a store of a value that is computed from what
// was loaded from the same place.
#include "analyzer/flow/flow.h"

enum {
    SAMPLER_OPERAND = 1,
    TEXEL_OPERANDS = 5, // an image, a sampler and three coordinates
};

// The operands that say where a store goes. The stored values follow them.
static uint32_t place_operand_count(IrOp op) {
    return op == IR_STORE ? 1 : TEXEL_OPERANDS;
}

static bool reads_place_of(const Flow *flow, IrValue value, IrValue store) {
    const IrKernel *kernel = flow->kernel;
    IrOp op = kernel->insts[store].op;
    if (kernel->insts[value].op != (op == IR_STORE ? IR_LOAD : IR_IMAGE_READ))
        return false;
    for (uint32_t i = 0; i < place_operand_count(op); i++)
        if (i != SAMPLER_OPERAND &&
            flow->leaders[ir_arg(kernel, value, i)] != flow->leaders[ir_arg(kernel, store, i)])
            return false;
    return true;
}

static bool passes_operands_on(IrOp op) {
    return ir_op_is_pure(op) || op == IR_PHI || op == IR_PART;
}

IrValue flow_updated_load(const Flow *flow, IrValue store) {
    const IrKernel *kernel = flow->kernel;
    IrOp op = kernel->insts[store].op;
    if (op != IR_STORE && op != IR_IMAGE_WRITE)
        return IR_NONE;
    // Going only to earlier values leaves out what a loop hands on, whose place may have moved.
    g_autofree bool *is_source = g_new0(bool, store + 1);
    is_source[store] = true;
    for (IrValue value = store, pending = 1; pending > 0; value--) {
        if (!is_source[value])
            continue;
        pending--;
        if (reads_place_of(flow, value, store))
            return value;
        if (value != store && !passes_operands_on(kernel->insts[value].op))
            continue;
        for (uint32_t i = value == store ? place_operand_count(op) : 0;
             i < kernel->insts[value].arg_count; i++) {
            IrValue operand = ir_arg(kernel, value, i);
            if (operand >= value || is_source[operand] || ir_op_is_leaf(kernel->insts[operand].op))
                continue;
            is_source[operand] = true;
            pending++;
        }
    }
    return IR_NONE;
}
