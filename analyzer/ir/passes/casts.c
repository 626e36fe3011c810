// A pointer cast is lowered to an OFFSET of zero that bears IR_BY_CAST. Once variables are gone,
// the mark can follow the pointer to its accesses, and the offset can go.
#include "analyzer/ir/passes/passes.h"

static bool has_cast_operand(const Draft *draft, const bool *is_cast, IrValue value) {
    for (uint32_t i = 0; i < draft_inst(draft, value)->arg_count; i++) {
        if (is_cast[draft_arg(draft, value, i)]) {
            return true;
        }
    }
    return false;
}

static void follow_cast(Draft *draft, bool *is_cast, IrValue value) {
    IrInst *inst = draft_inst(draft, value);
    if (inst->op == IR_LOAD || inst->op == IR_STORE || inst->op == IR_ATOMIC) {
        // Clang casts to bytes to copy a struct, but the pieces have their members' types.
        bool is_piece = inst->flags & IR_IMPLICIT && inst->aux == 1;
        inst->flags |= is_cast[draft_arg(draft, value, 0)] && !is_piece ? IR_BY_CAST : 0;
    } else if (inst->type == IR_PTR) {
        is_cast[value] = inst->flags & IR_BY_CAST || has_cast_operand(draft, is_cast, value);
    }
}

void mark_cast_accesses(Draft *draft) {
    g_autofree bool *is_cast = g_new0(bool, draft->insts->len);
    g_autoptr(GArray) offsets = g_array_new(FALSE, FALSE, sizeof(IrValue));
    for (uint32_t i = 0; i < draft->tree.count; i++) {
        for (IrValue v = draft_first(draft, draft->order[i]); v; v = draft_next(draft, v)) {
            follow_cast(draft, is_cast, v);
            if (draft_inst(draft, v)->op == IR_OFFSET) {
                g_array_append_val(offsets, v);
            }
        }
    }
    for (guint i = 0; i < offsets->len; i++) {
        IrValue offset = g_array_index(offsets, IrValue, i);
        draft_inst(draft, offset)->flags &= ~IR_BY_CAST;
        if (draft_inst(draft, offset)->imm == 0) {
            draft_replace(draft, offset, draft_arg(draft, offset, 0));
        }
    }
}
