// Work-group and subgroup operations, over the active items of each scope in turn.
#include "analyzer/interp/machine.h"

#include <math.h>

// The active items of one subgroup, cluster or group.
typedef struct {
    Machine *machine;
    const Step *step;
    const IrInst *inst;
    IrValue operand;
    uint32_t base, size; // the scope's first item, and its size
    IrItems items;
} Team;

static uint64_t identity_of(IrOp op, IrType type) {
    uint64_t ones = ir_type_ones(type);
    switch (op) {
    case IR_MUL:
        return 1;
    case IR_AND:
    case IR_UMIN:
        return ones;
    case IR_SMIN:
        return ones >> 1;
    case IR_SMAX:
        return (ones >> 1) + 1;
    case IR_FMUL:
        return ir_float_bits(type, 1);
    case IR_FMIN:
        return ir_float_bits(type, INFINITY);
    case IR_FMAX:
        return ir_float_bits(type, -INFINITY);
    default:
        return 0;
    }
}

static void give(const Team *team, uint32_t item, uint64_t bits, Tag tag) {
    value_set(team->machine, team->step->inst, item, bits);
    team->machine->item_tags[item] = tag;
}

static void combine(const Team *team) {
    const IrInst *inst = team->inst;
    uint64_t total = identity_of(inst->imm, inst->type);
    Tag tag = 0;
    FOR_EACH_ITEM (item, &team->items) {
        if (inst->kind == COLLECTIVE_EXCLUSIVE_SCAN)
            give(team, item, total, tag);
        uint64_t args[3] = {total, value_get(team->machine, team->operand, item), 0};
        bool first = item == items_at(&team->items, 0);
        total = first ? args[1] : ir_evaluate(inst->imm, inst->type, inst->type, 0, args);
        tag = tag_join(tag, value_tag(team->machine, team->operand, item));
        if (inst->kind == COLLECTIVE_INCLUSIVE_SCAN)
            give(team, item, total, tag);
    }
    if (inst->kind == COLLECTIVE_REDUCE) {
        FOR_EACH_ITEM (item, &team->items)
            give(team, item, total, tag);
    }
}

static int compare_items(const void *a, const void *b) {
    return *(const uint16_t *)a - *(const uint16_t *)b;
}

static bool is_member(const Team *team, uint64_t lane) {
    if (lane >= team->size)
        return false;
    uint16_t item = team->base + lane;
    if (!team->items.list)
        return item - team->items.first < team->items.count;
    return bsearch(&item, team->items.list, team->items.count, sizeof item, compare_items);
}

// A lane that is absent or idle gives zero, marked as made up.
static void shuffle(const Team *team) {
    Machine *machine = team->machine;
    IrValue index = step_arg(machine, team->step, 1);
    FOR_EACH_ITEM (item, &team->items) {
        uint64_t lane = team->inst->kind == COLLECTIVE_FIRST
                            ? items_at(&team->items, 0) - team->base
                            : value_get(machine, index, item);
        if (is_member(team, lane))
            give(team, item, value_get(machine, team->operand, team->base + lane),
                 tag_join(value_tag(machine, team->operand, team->base + lane),
                          value_tag(machine, index, item)));
        else
            give(team, item, 0, TAINT_DATA);
    }
}

static void ballot(const Team *team) {
    uint32_t words[4] = {0};
    Tag tag = 0;
    FOR_EACH_ITEM (item, &team->items) {
        uint32_t lane = (item - team->base) % 128;
        words[lane / 32] |= value_get(team->machine, team->operand, item) << lane % 32;
        tag = tag_join(tag, value_tag(team->machine, team->operand, item));
    }
    FOR_EACH_ITEM (item, &team->items) {
        for (unsigned i = 0; i < 4; i++)
            value_set(team->machine, team->step->inst + i, item, words[i]);
        team->machine->item_tags[item] = tag;
    }
}

void execute_collective(Machine *machine, const Step *step) {
    const IrInst *inst = step_inst(machine, step);
    const IrItems *active = &machine->active;
    Team team = {
        .machine = machine, .step = step, .inst = inst, .operand = step_arg(machine, step, 0)};
    team.size = inst->scope == SCOPE_SUBGROUP ? machine->launch->subgroup_size : machine->width;
    if (inst->kind == COLLECTIVE_REDUCE && inst->aux != 0)
        team.size = MIN(team.size, inst->aux);
    for (uint32_t done = 0; done < active->count; done += team.items.count) {
        team.items = items_of_team(active, done, team.size);
        team.base = team.items.first - team.items.first % team.size;
        if (inst->kind == COLLECTIVE_BALLOT)
            ballot(&team);
        else if (inst->kind == COLLECTIVE_FIRST || inst->kind == COLLECTIVE_SHUFFLE)
            shuffle(&team);
        else
            combine(&team);
    }
    for (unsigned i = 0; i < (inst->kind == COLLECTIVE_BALLOT ? 4 : 1); i++)
        tags_assign(machine, machine->program->registers[step->inst + i], machine->item_tags);
    machine->run->steps += 4 * (uint64_t)active->count;
}
