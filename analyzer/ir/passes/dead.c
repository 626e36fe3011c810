// Removes the instructions that nothing with an effect depends on.
#include "analyzer/ir/passes/passes.h"

typedef enum {
    KEPT = 1,
    USED = 2, // an instruction with several results may be kept for its parts alone
} Mark;

typedef struct {
    Draft *draft;
    uint8_t *marks;
    IrValue *stack;
    uint32_t depth;
} Marker;

static bool has_effect(const Draft *draft, IrValue value) {
    const IrInst *inst = draft_inst(draft, value);
    if (inst->op >= IR_UDIV && inst->op <= IR_SMOD) {
        const IrInst *divisor = draft_inst(draft, draft_arg(draft, value, 1));
        return divisor->op == IR_CONST && divisor->imm == 0;
    }
    switch (inst->op) {
    case IR_NOP:
    case IR_PHI:
    case IR_PART:
    case IR_INDEX:
    case IR_OFFSET:
    case IR_OBJECT_SIZE:
    case IR_SPACE_OF:
    case IR_IMAGE_READ:
    case IR_IMAGE_QUERY:
    case IR_IMAGE_TEXEL:
        return false;
    case IR_LOAD:
        return inst->flags & IR_VOLATILE;
    case IR_COLLECTIVE:
        return inst->flags & IR_UNIFORM_CALL;
    default:
        return !ir_op_is_pure(inst->op);
    }
}

static void mark(Marker *marker, IrValue value, uint8_t marks) {
    if (!marker->marks[value]) {
        marker->stack[marker->depth++] = value;
    }
    marker->marks[value] |= marks;
}

static void mark_from(Marker *marker, IrValue root) {
    Draft *draft = marker->draft;
    mark(marker, root, KEPT);
    while (marker->depth > 0) {
        IrValue value = marker->stack[--marker->depth];
        const IrInst *inst = draft_inst(draft, value);
        for (uint32_t i = 0; i < inst->arg_count; i++) {
            IrValue arg = draft_arg(draft, value, i);
            draft_args(draft, value)[i] = arg;
            mark(marker, arg, inst->op == IR_PART ? KEPT : KEPT | USED);
        }
    }
}

static uint64_t used_lanes(const Marker *marker, IrValue load) {
    uint64_t mask = 0;
    for (unsigned lane = 0; lane < draft_inst(marker->draft, load)->lanes; lane++) {
        mask |= (uint64_t)((marker->marks[load + lane] & USED) != 0) << lane;
    }
    return mask;
}

static void sweep(const Marker *marker, IrBlockId block) {
    Draft *draft = marker->draft;
    IrValue last_kept = draft_block(draft, block)->first;
    for (IrValue v = draft_first(draft, block); v; v = draft_next(draft, v)) {
        IrInst *inst = draft_inst(draft, v);
        if (!marker->marks[inst->op == IR_PART ? v - inst->aux : v]) {
            continue;
        }
        if (inst->op == IR_LOAD) {
            inst->imm = used_lanes(marker, v);
        }
        draft_inst(draft, last_kept)->block = v;
        last_kept = v;
    }
}

void remove_dead_code(Draft *draft) {
    g_autofree uint8_t *marks = g_new0(uint8_t, draft->insts->len);
    g_autofree IrValue *stack = g_new(IrValue, draft->insts->len);
    Marker marker = {draft, marks, stack, 0};
    for (uint32_t i = 0; i < draft->tree.count; i++) {
        for (IrValue v = draft_first(draft, draft->order[i]); v; v = draft_next(draft, v)) {
            if (has_effect(draft, v)) {
                mark_from(&marker, v);
            }
        }
    }
    for (uint32_t i = 0; i < draft->tree.count; i++) {
        sweep(&marker, draft->order[i]);
    }
}
