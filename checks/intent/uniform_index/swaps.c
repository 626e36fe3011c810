// Suspects reads that hold another loop's counter where their own loop's belongs.
#include "checks/intent/uniform_index/suspect.h"

enum {
    MAX_DEPTH = 12,
    MAX_STEPS = 128,
    MAX_NESTING = 4,
    MAX_SCANNED = 256,
};

static unsigned count_mentions(const Flow *flow, IrValue value, IrValue counter, unsigned depth,
                               unsigned *steps_left) {
    const IrKernel *kernel = flow->kernel;
    value = flow_strip_width(kernel, value);
    if (value == counter)
        return 1;
    const IrInst *inst = &kernel->insts[value];
    bool adds = inst->op == IR_ADD || inst->op == IR_SUB || inst->op == IR_INDEX;
    // A quotient and a remainder are two parts of a counter, and no two mentions of it.
    bool passes = inst->op == IR_MUL || inst->op == IR_SHL || inst->op == IR_OFFSET ||
                  inst->op == IR_SMIN || inst->op == IR_SMAX || inst->op == IR_UMIN ||
                  inst->op == IR_UMAX || inst->op == IR_STOF || inst->op == IR_FADD ||
                  inst->op == IR_SELECT ||
                  (inst->op == IR_PHI && flow_induction(flow, value) == NULL);
    if ((!adds && !passes) || depth == MAX_DEPTH || *steps_left == 0)
        return 0;
    --*steps_left;
    unsigned count = 0;
    for (uint32_t i = 0; i<inst->arg_count && * steps_left> 0; i++) {
        unsigned part =
            count_mentions(flow, ir_arg(kernel, value, i), counter, depth + 1, steps_left);
        count = adds ? count + part : MAX(count, part);
    }
    return count;
}

// As in `a[i * n + i]`, or the texel at (x + i, y + i).
static bool mentions_twice(const Loop *loop, IrValue read, IrValue counter) {
    const Flow *flow = loop->flow;
    unsigned steps_left = MAX_STEPS;
    if (loop->kernel->insts[read].op == IR_IMAGE_READ) {
        unsigned axes = 0;
        for (uint32_t i = 0; i < 3; i++)
            axes += count_mentions(flow, ir_arg(loop->kernel, read, ACCESS_FIRST_COORDINATE + i),
                                   counter, 0, &steps_left) > 0;
        return axes > 1;
    }
    return count_mentions(flow, ir_arg(loop->kernel, read, 0), counter, 0, &steps_left) > 1;
}

// It steps by a tile's length, or runs up to a quotient or to the number of groups.
static bool counts_tiles(const Flow *flow, const FlowInduction *counter) {
    const IrKernel *kernel = flow->kernel;
    const IrInst *step = &kernel->insts[counter->step];
    const IrInst *limit = &kernel->insts[flow_strip_width(kernel, counter->limit)];
    if (counter->op != IR_ADD || (flow->traits[counter->initial] & TRAIT_LOCAL))
        return false;
    return step->op != IR_CONST || ir_signed(step->type, step->imm) > 1 || limit->op == IR_UDIV ||
           limit->op == IR_SDIV || limit->op == IR_LSHR || limit->op == IR_ASHR ||
           (limit->op == IR_BUILTIN && limit->kind == BUILTIN_GROUP_COUNT);
}

// Each of the outer loop's iterations fills the same places of the array anew.
static bool is_refilled(const Loop *loop, IrValue read, FlowLoopId outer) {
    const Flow *flow = loop->flow;
    const IrKernel *kernel = loop->kernel;
    uint32_t region = flow_region(flow, ir_arg(kernel, read, 0));
    const IrValue *first = loop->all_accesses;
    for (const IrValue *at = loop->accesses; at > first && at + MAX_SCANNED > loop->accesses;) {
        IrValue target = flow_write_target(kernel, *--at);
        if (!flow_loop_contains(flow, outer, kernel->insts[*at].block))
            break;
        if (target != IR_NONE && flow_region(flow, target) == region)
            return !flow_follows(flow, target, outer);
    }
    return false;
}

// A tile's number says which tile is in local memory, and nothing of a place inside it.
static bool indexes_tile_by_number(const Loop *loop, IrValue read, const FlowInduction *outer) {
    const IrObject *object = accessed_object(loop->flow, read);
    if (object == NULL || object->space != SPACE_LOCAL || !counts_tiles(loop->flow, outer))
        return false;
    FlowPolynomial address;
    flow_polynomial(loop->flow, ir_arg(loop->kernel, read, 0), &address);
    bool has_number = false;
    for (unsigned i = 0; i < address.term_count; i++) {
        for (unsigned j = 0; j < address.terms[i].factor_count; j++) {
            IrValue factor = address.terms[i].factors[j];
            if (factor != outer->phi && flow_follows(loop->flow, factor, outer->loop))
                return false;
            has_number |= factor == outer->phi;
        }
    }
    return has_number && is_refilled(loop, read, outer->loop);
}

static bool is_swapped(const Loop *loop, IrValue read, bool may_be_diagonal) {
    const Flow *flow = loop->flow;
    FlowLoopId outer = flow->loops[loop->id].parent;
    for (unsigned level = 0; outer != 0 && level < MAX_NESTING; level++) {
        const FlowInduction *counter = loop->counters[outer];
        if (counter != NULL && (indexes_tile_by_number(loop, read, counter) ||
                                (!may_be_diagonal && mentions_twice(loop, read, counter->phi))))
            return true;
        outer = flow->loops[outer].parent;
    }
    // The inner loop's counter may stand in for an outer one that is then left without a use.
    FlowLoopId inner = flow->blocks[loop->kernel->insts[read].block].loop;
    return inner != loop->id && flow->loops[inner].parent == loop->id &&
           loop->counters[inner] != NULL &&
           mentions_twice(loop, read, loop->counters[inner]->phi) && loop_only_counts(loop) &&
           !loop->input_moves;
}

// `for (j = start[row]; ...) sum += values[start[row]]`, in a segment or a clipped window.
static bool stays_at_start(const Loop *loop, IrValue read) {
    IrValue start = loop->flow->leaders[flow_strip_width(loop->kernel, loop->counter->initial)];
    IrOp op = loop->kernel->insts[start].op;
    if ((op != IR_LOAD && op != IR_SMAX) ||
        !(loop->flow->traits[start] & (TRAIT_LOCAL | TRAIT_GROUP)))
        return false;
    FlowPolynomial address;
    flow_polynomial(loop->flow, ir_arg(loop->kernel, read, 0), &address);
    return polynomial_has_factor(&address, start);
}

void suspect_swaps(const Loop *loop) {
    bool has_state = loop_has_state(loop);
    // Rows are rightly scaled by their diagonal element; but then nothing is summed.
    bool scales_rows = loop->input_moves && !has_state;
    for (uint32_t i = 0; i < loop->access_count; i++) {
        IrValue read = loop->accesses[i];
        IrOp op = loop->kernel->insts[read].op;
        if ((op != IR_LOAD && op != IR_IMAGE_READ) || loop_moves(loop, read))
            continue;
        const RegionUse *use = loop_region_use(loop, read);
        bool may_be_diagonal = op == IR_LOAD && (scales_rows || use->read_moves || use->is_written);
        if (is_swapped(loop, read, may_be_diagonal))
            loop_suspect(loop, SHAPE_SWAPPED, read);
        else if (has_state && !use->read_moves && !use->is_written && stays_at_start(loop, read))
            loop_suspect(loop, SHAPE_SUMMED, read);
    }
}
