// Finds the counter of a window that is stepped in floats, as in `for (float x = -r; x <= r; x++)`.
// Other float loops step through time or along a ray, where one element may well serve each step.
#include "checks/intent/uniform_index/suspect.h"

static bool is_negative(const IrKernel *kernel, IrValue value) {
    const IrInst *inst = &kernel->insts[value];
    return inst->op == IR_FNEG ||
           (inst->op == IR_CONST && ir_float_value(inst->type, inst->imm) < 0);
}

const FlowInduction *float_window_counter(const Flow *flow, FlowLoopId loop, Arena *arena) {
    const IrKernel *kernel = flow->kernel;
    IrBlockId header = flow->loops[loop].header;
    IrValue branch = ir_terminator(kernel, header);
    if (flow->loops[loop].is_irreducible || kernel->insts[branch].op != IR_BRANCH ||
        flow_loop_contains(flow, loop, kernel->blocks[header].successors[1]))
        return NULL;
    FlowInduction counter = {
        .loop = loop, .op = IR_FADD, .test = ir_arg(kernel, branch, 0), .continues_if = true};
    if (kernel->insts[counter.test].op != IR_FLT && kernel->insts[counter.test].op != IR_FLE)
        return NULL;
    counter.phi = counter.tested = ir_arg(kernel, counter.test, 0);
    counter.limit = ir_arg(kernel, counter.test, 1);
    if (kernel->insts[counter.phi].op != IR_PHI || kernel->insts[counter.phi].block != header)
        return NULL;
    counter.initial = flow_sole_incoming(flow, counter.phi, false);
    counter.next = flow_sole_incoming(flow, counter.phi, true);
    if (!is_negative(kernel, counter.initial) || kernel->insts[counter.next].op != IR_FADD)
        return NULL;
    uint32_t side = ir_arg(kernel, counter.next, 1) == counter.phi;
    if (ir_arg(kernel, counter.next, side) != counter.phi)
        return NULL;
    counter.step = ir_arg(kernel, counter.next, 1 - side);
    return flow_is_invariant(flow, counter.step, loop) &&
                   flow_is_invariant(flow, counter.limit, loop)
               ? arena_keep(arena, g_memdup2(&counter, sizeof counter))
               : NULL;
}
