// Replaces variables by SSA values, after Cytron and others: phis go to the iterated dominance
// frontier of the stores, and a walk down the dominator tree gives each load its value. Each scalar
// of a variable is a slot of its own. A slot that was never stored reads as IR_UNDEF.
#include "analyzer/ir/passes/passes.h"

typedef struct {
    IrObjectId variable;
    IrValue value;      // at the point that the walk has reached
    IrBlockId assigned; // one more than the last block that was seen to store it
    // The preorder ranks of the blocks that load it before they store it lie in [first, end).
    uint32_t first_reader, reader_end;
    uint8_t type;
} Slot;

typedef struct {
    uint32_t slot;
    uint32_t value; // a phi, an operand's position, or a slot's earlier value
} Entry;

// Lists of entries by block.
typedef struct {
    GArray *entries; // Entry
    GArray *edges;   // GraphEdge, from a block to an entry
    Graph by_block;
} Agenda;

typedef struct {
    Draft *draft;
    Arena *arena;
    const uint8_t *granules;
    uint32_t *first_slots; // per object
    Slot *slots;
    uint32_t slot_count;
    Agenda phis;     // to be taken as their slots' values on entering a block
    Agenda operands; // of phis, to be filled in on leaving a block
    GArray *undo;    // Entry
} Promotion;

static void agenda_add(Agenda *agenda, IrBlockId block, uint32_t slot, uint32_t value) {
    Entry entry = {slot, value};
    graph_add_edge(agenda->edges, block, agenda->entries->len);
    g_array_append_val(agenda->entries, entry);
}

static void number_slots(Promotion *pass) {
    Draft *draft = pass->draft;
    pass->first_slots = ARENA_NEW(pass->arena, uint32_t, draft->objects->len);
    for (IrObjectId id = 1; id < draft->objects->len; id++) {
        if (pass->granules[id]) {
            DraftObject *entry = draft_object(draft, id);
            entry->object.is_promoted = true;
            pass->first_slots[id] = pass->slot_count;
            pass->slot_count += (uint32_t)(entry->object.layout->size / pass->granules[id]);
        }
    }
    pass->slots = ARENA_NEW(pass->arena, Slot, pass->slot_count);
}

// Gives the slot of each lane, and the number of lanes; 0 if this is no access to be promoted.
static unsigned find_slots(Promotion *pass, IrValue access, uint32_t slots[IR_MAX_LANES]) {
    const IrInst *inst = draft_inst(pass->draft, access);
    if (inst->op != IR_LOAD && inst->op != IR_STORE) {
        return 0;
    }
    int64_t offset = 0;
    IrObjectId id = draft_locate(pass->draft, draft_arg(pass->draft, access, 0), &offset);
    if (!pass->granules[id]) {
        return 0;
    }
    for (unsigned lane = 0; lane < inst->lanes; lane++) {
        uint32_t at = (uint32_t)offset + lane * ir_type_size(inst->type);
        slots[lane] = pass->first_slots[id] + at / pass->granules[id];
        Slot *slot = &pass->slots[slots[lane]];
        if (!slot->variable) {
            slot->variable = id;
            slot->type = inst->type;
        }
    }
    return inst->lanes;
}

// Leads from each slot to the blocks that store it.
static Graph find_stores(Promotion *pass) {
    Draft *draft = pass->draft;
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(GraphEdge));
    for (uint32_t i = 0; i < draft->tree.count; i++) {
        IrBlockId block = draft->tree.preorder[i];
        for (IrValue v = draft_first(draft, block); v; v = draft_next(draft, v)) {
            uint32_t slots[IR_MAX_LANES];
            for (unsigned lane = find_slots(pass, v, slots); lane-- > 0;) {
                Slot *slot = &pass->slots[slots[lane]];
                if (slot->assigned == block + 1) {
                    continue;
                }
                if (draft_inst(draft, v)->op == IR_LOAD) {
                    slot->first_reader = slot->reader_end ? slot->first_reader : i;
                    slot->reader_end = i + 1;
                } else {
                    slot->assigned = block + 1;
                    graph_add_edge(edges, slots[lane], block);
                }
            }
        }
    }
    return graph_from_edges(pass->arena, pass->slot_count, edges);
}

static void add_phi(Promotion *pass, uint32_t slot, IrBlockId id) {
    Draft *draft = pass->draft;
    const IrBlock *block = draft_block(draft, id);
    draft->cursor = block->first;
    draft->site = draft_inst(draft, draft_first(draft, id))->site;
    IrInst inst = {.op = IR_PHI, .type = pass->slots[slot].type};
    IrValue phi = draft_add(draft, inst, NULL, block->predecessor_count);
    agenda_add(&pass->phis, id, slot, phi);
    for (uint32_t i = 0; i < block->predecessor_count; i++) {
        uint32_t position = draft_inst(draft, phi)->first_arg + i;
        agenda_add(&pass->operands, block->predecessors[i], slot, position);
    }
}

// A slot starts afresh where its function is inlined, and at any store that dominates all that read
// it. It needs phis only below the deepest of these blocks. `stores` are in preorder.
static IrBlockId find_home(const Draft *draft, const Slot *slot, const IrBlockId *stores,
                           uint32_t count) {
    const BlockTree *tree = &draft->tree;
    IrBlockId home = draft_object(draft, slot->variable)->home;
    for (uint32_t i = 0; i < count && tree->rank[stores[i]] < slot->first_reader; i++) {
        if (slot->reader_end <= tree->rank[stores[i]] + tree->size[stores[i]]) {
            home = stores[i];
        }
    }
    return home;
}

static void place_phis(Promotion *pass, const Graph *stores) {
    Draft *draft = pass->draft;
    Graph frontiers = graph_frontiers(pass->arena, &draft->tree.predecessors, draft->tree.parents);
    uint32_t *placed = ARENA_NEW(pass->arena, uint32_t, draft->blocks->len);
    g_autoptr(GArray) work = g_array_new(FALSE, FALSE, sizeof(IrBlockId));
    for (uint32_t slot = 0; slot < pass->slot_count; slot++) {
        if (pass->slots[slot].reader_end == 0) {
            continue;
        }
        uint32_t count;
        const uint32_t *blocks = graph_targets(stores, slot, &count);
        IrBlockId home = find_home(draft, &pass->slots[slot], blocks, count);
        g_array_append_vals(g_array_set_size(work, 0), blocks, count);
        for (guint i = 0; i < work->len; i++) {
            blocks = graph_targets(&frontiers, g_array_index(work, IrBlockId, i), &count);
            for (uint32_t j = 0; j < count; j++) {
                IrBlockId join = blocks[j];
                if (placed[join] != slot + 1 && join != home &&
                    block_dominates(&draft->tree, home, join)) {
                    placed[join] = slot + 1;
                    add_phi(pass, slot, join);
                    g_array_append_val(work, join);
                }
            }
        }
    }
}

static IrValue read_slot(Promotion *pass, uint32_t index) {
    const Slot *slot = &pass->slots[index];
    return slot->value ? slot->value : draft_undefined(pass->draft, slot->type, slot->variable);
}

static void write_slot(Promotion *pass, uint32_t index, IrValue value) {
    Entry earlier = {index, pass->slots[index].value};
    g_array_append_val(pass->undo, earlier);
    pass->slots[index].value = value;
}

// A union's members share slots.
static IrValue reinterpret(Draft *draft, IrValue value, IrType type) {
    return ir_type_of(draft, value) == type ? value
                                            : ir_emit_conversion(draft, IR_BITCAST, type, value, 0);
}

static void rename_access(Promotion *pass, IrValue access) {
    Draft *draft = pass->draft;
    uint32_t slots[IR_MAX_LANES];
    unsigned lanes = find_slots(pass, access, slots);
    if (lanes == 0) {
        return;
    }
    const IrInst inst = *draft_inst(draft, access);
    draft->cursor = access;
    draft->site = inst.site;
    for (unsigned lane = 0; lane < lanes; lane++) {
        if (inst.op == IR_LOAD) {
            IrValue value = reinterpret(draft, read_slot(pass, slots[lane]), inst.type);
            draft_replace(draft, access + lane, value);
        } else {
            IrValue value = draft_arg(draft, access, lane + 1);
            write_slot(pass, slots[lane], reinterpret(draft, value, pass->slots[slots[lane]].type));
        }
    }
    if (inst.op == IR_STORE) {
        draft_replace(draft, access, IR_NONE);
    }
}

static void rename_block(Promotion *pass, IrBlockId block) {
    Draft *draft = pass->draft;
    uint32_t count;
    const uint32_t *indices = graph_targets(&pass->phis.by_block, block, &count);
    for (uint32_t i = 0; i < count; i++) {
        Entry phi = g_array_index(pass->phis.entries, Entry, indices[i]);
        write_slot(pass, phi.slot, phi.value);
    }
    for (IrValue v = draft_first(draft, block); v; v = draft_next(draft, v)) {
        rename_access(pass, v);
    }
    indices = graph_targets(&pass->operands.by_block, block, &count);
    for (uint32_t i = 0; i < count; i++) {
        Entry operand = g_array_index(pass->operands.entries, Entry, indices[i]);
        g_array_index(draft->operands, IrValue, operand.value) = read_slot(pass, operand.slot);
    }
}

static void rename_blocks(Promotion *pass) {
    const BlockTree *tree = &pass->draft->tree;
    uint32_t *writes_at_end = ARENA_NEW(pass->arena, uint32_t, pass->draft->blocks->len);
    for (uint32_t i = 0; i < tree->count; i++) {
        IrBlockId block = tree->preorder[i];
        uint32_t kept = i ? writes_at_end[tree->parents[block]] : 0;
        for (uint32_t j = pass->undo->len; j-- > kept;) {
            Entry earlier = g_array_index(pass->undo, Entry, j);
            pass->slots[earlier.slot].value = earlier.value;
        }
        g_array_set_size(pass->undo, kept);
        rename_block(pass, block);
        writes_at_end[block] = pass->undo->len;
    }
}

bool promote_variables(Draft *draft, const uint8_t *promotable) {
    g_autoptr(GArray) phis = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_autoptr(GArray) phi_edges = g_array_new(FALSE, FALSE, sizeof(GraphEdge));
    g_autoptr(GArray) operands = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_autoptr(GArray) operand_edges = g_array_new(FALSE, FALSE, sizeof(GraphEdge));
    g_autoptr(GArray) undo = g_array_new(FALSE, FALSE, sizeof(Entry));
    Promotion pass = {
        .draft = draft,
        .arena = arena_new(),
        .granules = promotable,
        .phis = {.entries = phis, .edges = phi_edges},
        .operands = {.entries = operands, .edges = operand_edges},
        .undo = undo,
    };
    number_slots(&pass);
    if (pass.slot_count > 0) {
        Graph stores = find_stores(&pass);
        place_phis(&pass, &stores);
        pass.phis.by_block = graph_from_edges(pass.arena, draft->blocks->len, phi_edges);
        pass.operands.by_block = graph_from_edges(pass.arena, draft->blocks->len, operand_edges);
        rename_blocks(&pass);
    }
    arena_free(pass.arena);
    return pass.slot_count > 0;
}
