// Finds the variables that need no memory: those that are only loaded and stored, at constant
// offsets, scalar by scalar as their layouts have them. A faulty access keeps its variable in
// memory, where a run can show the fault.
#include "analyzer/ir/passes/passes.h"

enum {
    MAX_VARIABLE_BYTES = 4096,
    MAX_COPY_BYTES = 1024,
    UNSEEN = UINT8_MAX,
};

typedef struct {
    const Draft *draft;
    uint8_t *granules; // per object
    GArray *copied;    // IrObjectId, once per copy; NULL if copies are not allowed
} Scan;

static void note_scalar(Scan *scan, IrObjectId id, unsigned size) {
    scan->granules[id] = (uint8_t)MIN(scan->granules[id], size);
}

static bool fits_access(Scan *scan, const IrInst *access, IrObjectId id, int64_t offset) {
    const IrObject *object = &draft_object(scan->draft, id)->object;
    unsigned size = ir_type_size(access->type);
    if (access->aux > object->align || (access->aux && offset % access->aux != 0)) {
        return false;
    }
    for (uint64_t lane = 0; lane < access->lanes; lane++) {
        uint64_t at = (uint64_t)offset + lane * size;
        uint64_t start;
        const IrLayout *scalar = ir_layout_scalar_at(object->layout, at, &start);
        if (!scalar || start != at || scalar->size != size) {
            return false;
        }
    }
    note_scalar(scan, id, size);
    return true;
}

static bool is_boundary(const IrLayout *layout, uint64_t offset) {
    uint64_t start;
    return !ir_layout_scalar_at(layout, offset, &start) || start == offset;
}

static bool fits_copy(Scan *scan, IrValue copy, IrObjectId id, uint64_t offset) {
    const IrLayout *layout = draft_object(scan->draft, id)->object.layout;
    const IrInst *size = draft_inst(scan->draft, draft_arg(scan->draft, copy, 2));
    if (!scan->copied || size->op != IR_CONST || size->imm > MAX_COPY_BYTES ||
        offset > layout->size || size->imm > layout->size - offset) {
        return false;
    }
    g_array_append_val(scan->copied, id);
    note_scalar(scan, id, 1);
    return is_boundary(layout, offset) && is_boundary(layout, offset + size->imm);
}

static bool fits_use(Scan *scan, IrValue user, uint32_t operand, IrObjectId id, int64_t offset) {
    const IrInst *inst = draft_inst(scan->draft, user);
    switch (inst->op) {
    case IR_INDEX:
    case IR_OFFSET:
        return draft_locate(scan->draft, user, &offset) == id;
    case IR_LOAD:
    case IR_STORE:
        return operand == 0 && fits_access(scan, inst, id, offset);
    case IR_COPY:
        return fits_copy(scan, user, id, (uint64_t)offset);
    default:
        return false;
    }
}

static void scan_inst(Scan *scan, IrValue user) {
    const Draft *draft = scan->draft;
    for (uint32_t i = 0; i < draft_inst(draft, user)->arg_count; i++) {
        IrValue arg = draft_arg(draft, user, i);
        int64_t offset = 0;
        IrObjectId id = ir_type_of(draft, arg) == IR_PTR ? draft_locate(draft, arg, &offset) : 0;
        if (scan->granules[id] && !fits_use(scan, user, i, id, offset)) {
            scan->granules[id] = 0;
        }
    }
}

uint8_t *find_promotable(const Draft *draft, uint32_t *copies) {
    Scan scan = {draft, g_new0(uint8_t, draft->objects->len), NULL};
    g_autoptr(GArray) copied = g_array_new(FALSE, FALSE, sizeof(IrObjectId));
    scan.copied = copies ? copied : NULL;
    for (IrObjectId id = 1; id < draft->objects->len; id++) {
        const DraftObject *entry = draft_object(draft, id);
        if (entry->is_variable && !entry->is_kept &&
            entry->object.layout->size <= MAX_VARIABLE_BYTES) {
            scan.granules[id] = UNSEEN;
        }
    }
    for (uint32_t i = 0; i < draft->tree.count; i++) {
        for (IrValue v = draft_first(draft, draft->order[i]); v; v = draft_next(draft, v)) {
            scan_inst(&scan, v);
        }
    }
    for (IrObjectId id = 1; id < draft->objects->len; id++) {
        scan.granules[id] = scan.granules[id] == UNSEEN ? 0 : scan.granules[id];
    }
    for (guint i = 0; copies && i < copied->len; i++) {
        *copies += scan.granules[g_array_index(copied, IrObjectId, i)] != 0;
    }
    return scan.granules;
}
