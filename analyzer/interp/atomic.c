// Atomics, which the active items perform one after another.
#include "analyzer/interp/races.h"

typedef struct {
    Machine *machine;
    const Step *step;
    const IrInst *inst;
    IrAtomic kind;
    IrType type;
    unsigned size;
    bool wide;
    IrEvaluator *combine;
    const void *operands, *comparands;
} Atomic;

static uint64_t combined(const Atomic *atomic, uint64_t old, uint64_t operand) {
    if (atomic->inst->imm == IR_ADD && atomic->size >= 4)
        return old + operand;
    union {
        uint64_t wide;
        uint32_t narrow;
    } a = {old}, b = {operand}, result = {0};
    atomic->combine(&result, &a, &b, &b, &(IrItems){.count = 1}, 0);
    return atomic->wide ? result.wide : result.narrow;
}

// Local memory is a group's own, so the same address is another place in another group.
static uint64_t place_key(const Machine *machine, Place place) {
    uint64_t key = ir_pointer(place.region->object, (int64_t)place.address);
    return place.region->space == SPACE_LOCAL ? key + ((uint64_t)machine->group->first_item << 20)
                                              : key;
}

static void synchronise(const Atomic *atomic, uint32_t item, Place place, bool changed) {
    Machine *machine = atomic->machine;
    uint64_t key = place_key(machine, place);
    if (atomic->step->flags & STEP_RESULT_USED)
        knowledge_read(machine, atomic->inst, item, key, place.region->space);
    IrScope whole = place.region->space == SPACE_LOCAL ? SCOPE_GROUP : SCOPE_DEVICE;
    unsigned kind =
        ACCESS_ATOMIC | (changed ? ACCESS_WRITES : 0) |
        (atomic->inst->op == IR_ATOMIC && atomic->inst->scope < whole ? ACCESS_NARROW : 0) |
        (atomic->step->flags & STEP_RESETS ? ACCESS_WRITES | ACCESS_NARROW : 0);
    track_range(tracker_for(machine, place.region, atomic->step->inst, kind), item, place.address,
                atomic->size, false);
    if (machine->program->synchronises && (changed || atomic->kind == ATOMIC_STORE))
        knowledge_write(machine, atomic->inst, item, key, place.region->space);
}

static uint64_t perform(const Atomic *atomic, uint32_t item, Place place, Tag *old_tag) {
    Machine *machine = atomic->machine;
    Page *page = region_page(machine->memory, place.region, place.address);
    // A misaligned atomic has been reported, and must not reach past its page.
    unsigned at = MIN(place.address % PAGE_BYTES, PAGE_BYTES - atomic->size);
    uint64_t old = 0;
    if (atomic->size == 4)
        memcpy(&old, page->bytes + at, 4);
    else
        memcpy(&old, page->bytes + at, atomic->size);
    *old_tag = atomic->size == 4 ? page_tag(page, at, 4) : page_tag(page, at, atomic->size);

    uint64_t stored = element_get(atomic->operands, atomic->wide, item);
    Tag tag = register_tag(machine, atomic->step->args[1], item);
    bool writes = atomic->kind != ATOMIC_LOAD;
    if (atomic->kind == ATOMIC_COMPARE_EXCHANGE) {
        writes = old == element_get(atomic->comparands, atomic->wide, item);
    } else if (atomic->kind == ATOMIC_UPDATE) {
        stored = combined(atomic, old, stored);
        tag = tag_join(tag, *old_tag);
        if ((*old_tag & TAG_UNDEFINED) && place.region->space > SPACE_LOCAL)
            event_undefined(machine, atomic->step->inst, item, *old_tag, USE_STORE);
    }
    bool changed = writes && stored != old;
    if (place.region->tracked)
        synchronise(atomic, item, place, changed);
    if (writes) {
        memcpy(page->bytes + at, &stored, atomic->size);
        page_set_tag(machine->memory, page, at, atomic->size,
                     place.region->space > SPACE_LOCAL ? tag & TAG_TAINT : tag);
    }
    machine->changes += changed;
    return old;
}

// Also runs the plain loads that count as atomic.
void execute_atomic(Machine *machine, const Step *step) {
    const IrInst *inst = step_inst(machine, step);
    IrValue operand = step_arg(machine, step, 1);
    Atomic atomic = {
        .machine = machine,
        .step = step,
        .inst = inst,
        .kind = inst->op == IR_ATOMIC ? inst->kind : ATOMIC_LOAD,
        .type = operand ? machine->kernel->insts[operand].type : inst->type,
        .operands = register_values(machine, step->args[1]),
        .comparands = register_values(machine, step->args[2]),
    };
    atomic.size = ir_type_size(atomic.type);
    atomic.wide = type_is_wide(atomic.type);
    if (atomic.kind == ATOMIC_UPDATE)
        atomic.combine = ir_evaluator(inst->imm, atomic.type, atomic.type);
    locate_all(machine, step, step->args[0], atomic.size, atomic.kind != ATOMIC_LOAD);
    if (operand)
        check_stored_values(machine, step, 1, 1);
    void *results = step->result ? register_values(machine, step->result) : NULL;
    FOR_EACH_ITEM (item, &machine->active) {
        Tag tag = TAINT_DATA;
        Place place = machine->places[item];
        uint64_t old = place.region ? perform(&atomic, item, place, &tag) : 0;
        machine->item_tags[item] = tag | (register_tag(machine, step->args[0], item) & TAG_TAINT);
        if (results)
            element_set(results, atomic.wide, item, old);
    }
    if (results)
        tags_assign(machine, step->result, machine->item_tags);
}
