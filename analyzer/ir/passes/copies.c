// Splits the copies that touch promotable variables into a load and a store per scalar.
#include "analyzer/ir/passes/passes.h"

static IrSpace space_of(const Draft *draft, IrValue pointer, IrSpace typed) {
    int64_t offset;
    IrObjectId object = draft_locate(draft, pointer, &offset);
    return object ? draft_object(draft, object)->object.space : typed;
}

static void copy_scalar(Draft *draft, IrValue copy, IrType type, uint64_t offset) {
    IrValue to = draft_arg(draft, copy, 0);
    IrValue from = draft_arg(draft, copy, 1);
    const IrInst whole = *draft_inst(draft, copy);
    IrInst access = {.op = IR_LOAD, .type = type, .aux = 1, .flags = whole.flags | IR_IMPLICIT};
    access.space = space_of(draft, from, whole.kind);
    from = draft_offset(draft, from, offset);
    IrValue args[2] = {IR_NONE, draft_add(draft, access, &from, 1)};
    access.op = IR_STORE;
    access.space = space_of(draft, to, whole.space);
    args[0] = draft_offset(draft, to, offset);
    draft_add(draft, access, args, 2);
}

static void split_copy(Draft *draft, const uint8_t *promotable, IrValue copy) {
    int64_t base = 0;
    IrObjectId variable = draft_locate(draft, draft_arg(draft, copy, 0), &base);
    if (!promotable[variable]) {
        variable = draft_locate(draft, draft_arg(draft, copy, 1), &base);
    }
    if (!promotable[variable]) {
        return;
    }
    const IrLayout *layout = draft_object(draft, variable)->object.layout;
    uint64_t size = draft_inst(draft, draft_arg(draft, copy, 2))->imm;
    draft->cursor = copy;
    draft->site = draft_inst(draft, copy)->site;
    for (uint64_t offset = 0; offset < size;) {
        uint64_t start;
        const IrLayout *scalar = ir_layout_scalar_at(layout, (uint64_t)base + offset, &start);
        if (scalar) {
            copy_scalar(draft, copy, scalar->scalar, offset);
        }
        offset += scalar ? scalar->size : 1;
    }
    draft_replace(draft, copy, IR_NONE);
}

void split_copies(Draft *draft, const uint8_t *promotable) {
    for (uint32_t i = 0; i < draft->tree.count; i++) {
        for (IrValue v = draft_first(draft, draft->order[i]); v; v = draft_next(draft, v)) {
            if (draft_inst(draft, v)->op == IR_COPY) {
                split_copy(draft, promotable, v);
            }
        }
    }
}
