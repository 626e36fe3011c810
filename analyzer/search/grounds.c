// What a fault in a run rests on. Data may hold any value, but may also keep an invariant that the
// source does not show, so a fault that they steer counts only where the source forces it.
#include "analyzer/search/parts.h"

enum {
    LAST_COORDINATE = 4,
    SLICE_DEPTH = 8,
    FEW_PLACES = 1 << 12,
};

static SymbolSet way_to(const Model *model, IrValue inst) {
    return model->rests[flow_block_node(model->flow, model->kernel->insts[inst].block)];
}

// An address also rests on how far the loops count that it follows.
static SymbolSet place_of(const Model *model, IrValue value) {
    const IrKernel *kernel = model->kernel;
    const IrInst *inst = &kernel->insts[value];
    if (ir_op_is_pure(inst->op))
        return model->rests[ir_arg(kernel, value, inst->arg_count - 1)];
    uint32_t last = inst->op == IR_IMAGE_READ || inst->op == IR_IMAGE_WRITE ||
                            inst->op == IR_ASYNC_COPY || inst->op == IR_COLLECTIVE
                        ? LAST_COORDINATE
                    : inst->op == IR_COPY ? 2
                                          : 0;
    SymbolSet symbols = 0;
    for (uint32_t i = inst->op == IR_COLLECTIVE; i <= last && i < inst->arg_count; i++)
        symbols |= model->rests[ir_arg(kernel, value, i)];
    return symbols;
}

static SymbolSet counted_by(const Model *model, IrValue access) {
    const Flow *flow = model->flow;
    SymbolSet symbols = 0;
    for (FlowLoopId loop = flow->blocks[model->kernel->insts[access].block].loop;
         loop && ir_op_is_access(model->kernel->insts[access].op); loop = flow->loops[loop].parent)
        if (flow_follows(flow, ir_arg(model->kernel, access, 0), loop))
            symbols |= model->endings[loop];
    return symbols;
}

static bool is_by_data(const Model *model, SymbolSet symbols) {
    return symbols & model->data & model->free;
}

typedef bool InstTest(const IrInst *inst);

// Whether the value is computed from an instruction that passes the test and has these traits.
static bool comes_from(const Flow *flow, IrValue value, unsigned traits, InstTest *test,
                       unsigned depth) {
    const IrInst *inst = &flow->kernel->insts[value];
    if ((traits && !(flow->traits[value] & traits)) || depth == 0 || test(inst))
        return depth > 0 && (!traits || (flow->traits[value] & traits));
    bool passes_on = ir_op_is_pure(inst->op) || inst->op == IR_INDEX || inst->op == IR_OFFSET;
    for (uint32_t i = 0; passes_on && i < inst->arg_count; i++)
        if (comes_from(flow, ir_arg(flow->kernel, value, i), traits, test, depth - 1))
            return true;
    return false;
}

static bool takes_ticket(const IrInst *inst) {
    return inst->op == IR_ATOMIC;
}

static bool merges_values(const IrInst *inst) {
    return inst->op == IR_FTOS || inst->op == IR_FTOU || inst->op == IR_LSHR ||
           inst->op == IR_ASHR || inst->op == IR_AND ||
           (inst->op >= IR_UDIV && inst->op <= IR_SMOD);
}

static bool is_id(const IrInst *inst) {
    return inst->op == IR_BUILTIN;
}

// The source itself gives null on some path: return found ? p : 0;
static bool may_be_written_null(const IrKernel *kernel, IrValue access) {
    IrValue at = ir_arg(kernel, access, 0);
    while (kernel->insts[at].op == IR_INDEX || kernel->insts[at].op == IR_OFFSET)
        at = ir_arg(kernel, at, 0);
    bool chooses = kernel->insts[at].op == IR_PHI || kernel->insts[at].op == IR_SELECT;
    for (uint32_t i = 0; chooses && i < kernel->insts[at].arg_count; i++)
        if (kernel->insts[ir_arg(kernel, at, i)].op == IR_CONST)
            return true;
    return false;
}

static bool forces_overrun(Model *model, const Event *event) {
    const IrKernel *kernel = model->kernel;
    if (!ir_op_is_access(kernel->insts[event->inst].op))
        return false;
    for (guint i = 0; i < model->overruns->len; i++)
        if (g_array_index(model->overruns, Overrun, i).access->inst == event->inst)
            return true;
    // A group can fill a local list by itself; a buffer may be sized for the data.
    if (comes_from(model->flow, ir_arg(kernel, event->inst, 0), TRAIT_ATOMIC, takes_ticket,
                   SLICE_DEPTH) &&
        event->offset >= 0 && event->object < kernel->object_count &&
        (kernel->objects[event->object].space == SPACE_LOCAL ||
         !is_by_data(model, way_to(model, event->inst))))
        return true;
    return event->object == 0 ? may_be_written_null(kernel, event->inst)
                              : model_lets_pass(model, event->inst, event->offset >= 0);
}

// Whether the source keeps an index so small that a real launch meets each value often.
static bool has_few_places(const Flow *flow, IrValue access) {
    const IrKernel *kernel = flow->kernel;
    IrValue pointer = ir_arg(kernel, access, 0);
    const IrInst *index = &kernel->insts[pointer];
    return index->op == IR_INDEX && kernel->insts[ir_arg(kernel, pointer, 0)].op != IR_INDEX &&
           (flow_range(flow, ir_arg(kernel, pointer, 1), kernel->insts[access].block).high <
                FEW_PLACES ||
            (index->aux > 0 && index->aux < FEW_PLACES));
}

// bins[bin_of(datum)] += 1, unless each work-item has bins of its own.
static bool updates_total(const Flow *flow, IrValue store) {
    const IrKernel *kernel = flow->kernel;
    if (flow_updated_load(flow, store) == IR_NONE)
        return false;
    bool is_image = kernel->insts[store].op == IR_IMAGE_WRITE;
    bool is_binned = false, is_own = false;
    for (uint32_t i = is_image ? 2 : 0; i <= (is_image ? 3 : 0); i++) {
        IrValue place = ir_arg(kernel, store, i);
        is_binned |= comes_from(flow, place, TRAIT_DATA, merges_values, SLICE_DEPTH);
        is_own |= comes_from(flow, place, TRAIT_LOCAL, is_id, SLICE_DEPTH);
    }
    return has_few_places(flow, store) || (is_binned && !is_own);
}

// The store fills an array from its start, whatever the data, and the load comes after that step.
static bool gathers_from_fill(Model *model, IrValue store, IrValue load) {
    const IrKernel *kernel = model->kernel;
    FlowLoopId loop = model->flow->blocks[kernel->insts[store].block].loop;
    if (kernel->insts[store].op != IR_STORE || kernel->insts[load].op != IR_LOAD || load < store ||
        (loop && flow_loop_contains(model->flow, loop, kernel->insts[load].block)) ||
        is_by_data(model, place_of(model, store) | way_to(model, store)))
        return false;
    const Term *offset = model_term(model, ir_arg(kernel, store, 0));
    return (offset->varies & VARIES_BY_GROUP) && !(offset->symbols & ~(SymbolSet)GEOMETRY) &&
           term_is(term_for_item(model->terms, offset, &(WorkItem){0}, true), 0);
}

// out[index[i]] is no race, since the indices may well differ. But in local memory, two different
// steps of an algorithm need a barrier whatever their indices are; and so do the clearing of a
// counter and its counting.
static bool forces_race(Model *model, const Event *event) {
    const IrKernel *kernel = model->kernel;
    IrOp later = kernel->insts[event->inst].op, earlier = kernel->insts[event->other].op;
    bool is_local =
        event->object < kernel->object_count && kernel->objects[event->object].space == SPACE_LOCAL;
    bool one_is_sure = !is_by_data(model, place_of(model, event->inst)) ||
                       !is_by_data(model, place_of(model, event->other));
    if (event->is_tolerated)
        return false;
    if (updates_total(model->flow, event->inst) || updates_total(model->flow, event->other))
        return true;
    if (gathers_from_fill(model, event->inst, event->other) ||
        gathers_from_fill(model, event->other, event->inst))
        return true;
    if (event->inst == event->other || flow_updated_load(model->flow, event->inst) == event->other)
        return one_is_sure && is_local;
    return is_local ? one_is_sure || later != earlier
                    : one_is_sure && (later == IR_ATOMIC) != (earlier == IR_ATOMIC) &&
                          event->writes && event->other_writes;
}

// if (key[i] == wanted) *found = i;
static bool is_elected_by_data(const Model *model, const Event *event) {
    const Flow *flow = model->flow;
    IrValue insts[] = {event->inst, event->other};
    for (unsigned i = 0; i < 2; i++)
        if (!is_by_data(model, way_to(model, insts[i])) ||
            !(flow->blocks[model->kernel->insts[insts[i]].block].traits & TRAIT_LOCAL) ||
            model->kernel->insts[insts[i]].op != IR_STORE ||
            flow_updated_load(flow, insts[i]) != IR_NONE)
            return false;
    return event->inst == event->other;
}

static bool is_tested_for_zero(Model *model, IrValue divisor) {
    const Term *zero = term_apply(model->terms, TERM_ZERO, model_term(model, divisor), NULL);
    for (IrBlockId block = 0; block < model->kernel->block_count; block++)
        for (uint32_t i = 0; i < model->kernel->blocks[block].successor_count; i++)
            if (zero && model_edge(model, block, i) == zero)
                return true;
    return false;
}

// Whether data choose which elements of the object are set or read, so that they can miss.
static bool data_choose_elements(const Model *model, IrObjectId id) {
    const Flow *flow = model->flow;
    uint32_t region = flow_object_region(flow, id);
    bool is_set = false, is_read_by_data = false;
    for (IrValue value = 1; value < model->kernel->inst_count; value++) {
        IrValue target = flow_write_target(model->kernel, value);
        IrValue source = flow_read_source(model->kernel, value);
        bool sets = target != IR_NONE && flow_region(flow, target) == region;
        if ((!sets && (source == IR_NONE || flow_region(flow, source) != region)) ||
            model->kernel->insts[value].op == IR_ATOMIC)
            continue;
        bool by_data = is_by_data(model, place_of(model, value) | counted_by(model, value)) ||
                       (flow->traits[sets ? target : source] & TRAIT_ATOMIC);
        if (sets && flow_updated_load(flow, value) != IR_NONE) {
            is_read_by_data = false; // the read was this update's
        } else if (sets && by_data) {
            return true;
        } else {
            is_set |= sets;
            is_read_by_data |= !sets && by_data;
        }
    }
    return is_set && is_read_by_data;
}

// Whether the unset value gets this far only when a datum matches none of the cases that set it.
static bool passes_all_cases(Model *model, IrValue unset, unsigned depth) {
    const IrKernel *kernel = model->kernel;
    uint32_t count;
    const IrValue *users = flow_users(model->flow, unset, &count);
    for (uint32_t u = 0; u < count && depth > 0; u++) {
        const IrInst *phi = &kernel->insts[users[u]];
        for (uint32_t i = 0; phi->op == IR_PHI && i < phi->arg_count; i++) {
            IrBlockId to = phi->block, from = kernel->blocks[to].predecessors[i];
            if (ir_arg(kernel, users[u], i) != unset)
                continue;
            if (kernel->blocks[from].successor_count == 1 &&
                kernel->blocks[from].predecessor_count == 1) {
                to = from;
                from = kernel->blocks[from].predecessors[0];
            }
            for (uint32_t s = 0; s < kernel->blocks[from].successor_count; s++)
                if (kernel->blocks[from].successors[s] == to &&
                    is_by_data(model, model->rests[ir_terminator(kernel, from)]) &&
                    model_is_default_way(model, from, s))
                    return true;
        }
        if (phi->op == IR_PHI && passes_all_cases(model, users[u], depth - 1))
            return true;
    }
    return false;
}

static bool data_leave_unset(Model *model, IrObjectId id) {
    const IrKernel *kernel = model->kernel;
    if (id == 0 || id >= kernel->object_count)
        return false;
    if (!kernel->objects[id].is_promoted)
        return data_choose_elements(model, id);
    for (IrValue value = kernel->blocks[0].first; value < kernel->blocks[0].end; value++)
        if (kernel->insts[value].op == IR_UNDEF && kernel->insts[value].aux == id &&
            passes_all_cases(model, value, 3))
            return true;
    return false;
}

// The symbols by which the kernel reads the object's length or sides.
static SymbolSet measures_of(const Model *model, IrObjectId id) {
    SymbolSet symbols = 0;
    for (unsigned i = SYMBOL_OTHER_DATA; i < model->symbol_count; i++)
        if ((model->symbols[i].kind == SYMBOL_LENGTH || model->symbols[i].kind == SYMBOL_SIDE) &&
            model->symbols[i].object == id)
            symbols |= symbol_bit(i);
    return symbols;
}

static bool has_unknown_size(const Model *model, IrObjectId id) {
    return id < model->kernel->object_count && model->kernel->objects[id].space == SPACE_IMAGE &&
           !launch_entry(model->given, id)->size_stated && !measures_of(model, id);
}

static bool is_first_item(const WorkItem *item) {
    return !(item->global[0] | item->global[1] | item->global[2]);
}

// Every launch has a first work-item, and no stride or size bears on its ids.
static void narrow_to_first_item(Model *model, const Event *event, Grounds *grounds) {
    const IrKernel *kernel = model->kernel;
    IrValue access = event->inst;
    if (!is_first_item(&event->item) || !ir_op_is_access(kernel->insts[access].op))
        return;
    const Term *offset = model_term(model, ir_arg(kernel, access, 0));
    bool in_first_turn =
        term_is(term_for_item(model->terms, offset, &event->item, true), event->offset);
    offset = term_for_item(model->terms, offset, &event->item, in_first_turn);
    if (!offset || (offset->varies & ~VARIES_BY_TURN))
        return;
    grounds->place = offset->symbols;
    SymbolSet way = offset->varies ? counted_by(model, access) : 0;
    for (IrBlockId at = model->guarded[kernel->insts[access].block]; at;
         at = model->guarded[model->flow->blocks[at].dominator]) {
        const Term *gate =
            term_for_item(model->terms, model->gates[at], &event->item, in_first_turn);
        if (!gate || (gate->varies & VARIES_SOMEHOW))
            return;
        way |= model_possible(model, gate, 0) == model->reach[at] ? 0 : gate->symbols;
    }
    grounds->way = way;
}

// Whether a variable is unset on every path to each of its uses.
static bool is_never_set(const Flow *flow, IrObjectId id) {
    const IrKernel *kernel = flow->kernel;
    if (id == 0 || id >= kernel->object_count || !kernel->objects[id].is_promoted)
        return false;
    g_autofree FlowSet *unset = flow_new_sets(flow);
    for (IrValue value = 1; value < kernel->inst_count; value++)
        unset[value] = kernel->insts[value].op == IR_UNDEF && kernel->insts[value].aux == id;
    flow_spread(flow, unset, FLOW_BY_OPERANDS);
    for (IrValue value = 1; value < kernel->inst_count; value++) {
        const IrInst *inst = &kernel->insts[value];
        for (uint32_t i = inst->op == IR_SELECT;
             unset[value] && (inst->op == IR_PHI || inst->op == IR_SELECT) && i < inst->arg_count;
             i++)
            if (!unset[ir_arg(kernel, value, i)])
                return false;
    }
    return true;
}

// Those that choose a path, or a place in memory that may be unset.
static SymbolSet steering_symbols(const Model *model) {
    const IrKernel *kernel = model->kernel;
    SymbolSet symbols = 0;
    for (IrValue value = 1; value < kernel->inst_count; value++) {
        const IrInst *inst = &kernel->insts[value];
        if (inst->op == IR_BRANCH || inst->op == IR_SWITCH || inst->op == IR_SELECT)
            symbols |= model->rests[ir_arg(kernel, value, 0)];
        else if (!ir_op_is_pure(inst->op) && inst->op != IR_PHI && inst->op != IR_INDEX &&
                 inst->op != IR_OFFSET && !(ir_op_is_access(inst->op) && inst->space > SPACE_LOCAL))
            symbols |= place_of(model, value);
    }
    return symbols | GEOMETRY;
}

static SymbolSet named_outside_data(const Model *model, const Term *term) {
    if (!term || term->kind == TERM_DATA ||
        (term->kind == TERM_UNKNOWN && is_by_data(model, model->rests[term->number])))
        return 0;
    SymbolSet symbols = term_is_leaf(term) ? term->symbols : 0;
    for (unsigned i = 0; i < term->count && !term_is_leaf(term); i++)
        symbols |= named_outside_data(model, term_operand(term, i));
    return symbols;
}

static SymbolSet tested_on_way(const Model *model, IrValue inst) {
    SymbolSet symbols = GEOMETRY;
    for (IrBlockId at = model->guarded[model->kernel->insts[inst].block]; at;
         at = model->guarded[model->flow->blocks[at].dominator])
        symbols |= named_outside_data(model, model->gates[at]);
    return symbols;
}

// A host may pass an address as an integer, and one that is made up points nowhere.
static bool is_made_up_address(const IrKernel *kernel, const Event *event) {
    if (event->kind != EVENT_OUT_OF_BOUNDS || event->object != 0 || !event->taint)
        return false;
    g_autofree bool *is_seen = g_new0(bool, kernel->inst_count);
    g_autoptr(GArray) pointers = g_array_new(false, false, sizeof(IrValue));
    g_array_append_val(pointers, event->inst);
    bool is_from_integer = false;
    for (guint i = 0; i < pointers->len; i++) {
        IrValue value = g_array_index(pointers, IrValue, i);
        const IrInst *inst = &kernel->insts[value];
        if (inst->op == IR_CONST) // the source's own null
            return false;
        is_from_integer |= inst->op == IR_BITCAST;
        for (uint32_t n = 0; n < inst->arg_count; n++) {
            IrValue operand = ir_arg(kernel, value, n);
            if (kernel->insts[operand].type == IR_PTR && !is_seen[operand]) {
                is_seen[operand] = true;
                g_array_append_val(pointers, operand);
            }
        }
    }
    return is_from_integer;
}

static Grounds find_grounds(Model *model, const Event *event) {
    const IrKernel *kernel = model->kernel;
    Grounds grounds = {place_of(model, event->inst), way_to(model, event->inst), 0, false, false};
    bool by_data = is_by_data(model, grounds.place | counted_by(model, event->inst));
    switch (event->kind) {
    case EVENT_OUT_OF_BOUNDS:
    case EVENT_BAD_INDEX:
        // struct { int count; float rest[1]; } is an old C habit.
        grounds.blames_input = has_unknown_size(model, event->object) ||
                               is_made_up_address(kernel, event) ||
                               (event->kind == EVENT_BAD_INDEX && event->object_size == 1 &&
                                kernel->source->language == LANGUAGE_OPENCL) ||
                               (by_data && !forces_overrun(model, event));
        narrow_to_first_item(model, event, &grounds);
        grounds.place &= by_data ? ~model->floats : grounds.place; // they only scale the data
        grounds.place |= measures_of(model, event->object);
        break;
    case EVENT_MISALIGNED: // bytes are often indexed by offsets that the host has aligned
        grounds.blames_input = by_data && !(has_few_places(model->flow, event->inst) &&
                                            kernel->insts[ir_arg(kernel, event->inst, 0)].imm > 1);
        narrow_to_first_item(model, event, &grounds);
        break;
    case EVENT_UNDEFINED:
        if (is_never_set(model->flow, event->object))
            return (Grounds){0};
        grounds.place = model->rests[event->inst] & steering_symbols(model);
        grounds.blames_input = data_leave_unset(model, event->object);
        break;
    case EVENT_DIVISION_BY_ZERO:
        grounds.blames_input = is_by_data(model, model->flows[ir_arg(kernel, event->inst, 1)]) &&
                               !is_tested_for_zero(model, ir_arg(kernel, event->inst, 1));
        break;
    case EVENT_FLOAT_DIVISION_BY_ZERO:
        grounds.blames_input = by_data;
        break;
    case EVENT_RACE:
        grounds.place |= place_of(model, event->other);
        grounds.way |= way_to(model, event->other);
        by_data |= is_by_data(model, grounds.place | counted_by(model, event->other));
        grounds.blames_input =
            by_data ? !forces_race(model, event) : is_elected_by_data(model, event);
        if (by_data &&
            (updates_total(model->flow, event->inst) || updates_total(model->flow, event->other)))
            grounds.place &= GEOMETRY;
        grounds.is_by_chance = by_data;
        grounds.place |= event->same_group ? LOCAL_SIZES : GROUP_COUNTS;
        break;
    case EVENT_DIVERGENCE:
        grounds.blames_input = by_data && event->mismatch == MISMATCH_OPERAND;
        break;
    case EVENT_FORBIDDEN:
        break;
    }
    grounds.place &= model->free & ~model->data & ~model->folded;
    grounds.way &= model->free & ~model->data & ~model->folded;
    grounds.direct = grounds.place | grounds.way;
    if (event->kind == EVENT_RACE && event->same_group && !by_data)
        grounds.direct &=
            grounds.place | tested_on_way(model, event->inst) | tested_on_way(model, event->other);
    return grounds;
}

// Many runs show the same faults, and some of the questions above walk the whole kernel.
Grounds search_grounds(const Search *search, const Event *event) {
    uint32_t key[] = {event->kind,
                      event->inst,
                      event->other,
                      event->object,
                      event->offset < 0,
                      event->is_tolerated,
                      event->mismatch,
                      event->same_group,
                      is_first_item(&event->item) ? (uint32_t)event->offset : UINT32_MAX};
    g_autoptr(GBytes) bytes = g_bytes_new(key, sizeof key);
    Grounds *known = g_hash_table_lookup(search->grounds, bytes);
    if (!known) {
        Grounds grounds = find_grounds(search->model, event);
        known = g_memdup2(&grounds, sizeof grounds);
        g_hash_table_insert(search->grounds, g_bytes_ref(bytes), known);
    }
    return *known;
}
