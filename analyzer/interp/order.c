// Barriers and fences, which order accesses by time alone. A fence covers what its own work-item
// did, and a barrier shows that to the others whom the fence reaches.
#include "analyzer/interp/order.h"

typedef struct {
    IrScope scope;
    IrOrder order;
    uint32_t time;
} Fence;

uint32_t order_tick(Machine *machine) {
    if (machine->clock == UINT32_MAX)
        machine->run->status = RUN_OUT_OF_STEPS;
    else
        machine->clock++;
    return machine->clock;
}

void order_settle(GroupOrder *order) {
    uint32_t oldest =
        order->copies->len > 0 ? g_array_index(order->copies, AsyncCopy, 0).time : UINT32_MAX;
    for (unsigned kind = 0; kind < FENCED_COUNT; kind++)
        order->settled_time[kind] = MIN(order->barrier_time[kind], oldest);
}

// The items' times stay: they lie before the start, and so order nothing.
void order_start_group(Machine *machine) {
    GroupOrder *order = &machine->group->order;
    *order = (GroupOrder){.items = order->items,
                          .known = order->known,
                          .lane_times = order->lane_times,
                          .copies = g_array_set_size(order->copies, 0)};
    order->start_time = order->barrier_time[FENCED_LOCAL] = order_tick(machine);
    order_settle(order);
    if (machine->program->synchronises)
        memset(order->known, 0, machine->width * sizeof *order->known);
}

static Reach reach_of(Fence fence) {
    if (!(fence.order & ORDER_RELEASE))
        return REACH_ITEM;
    if (fence.scope == SCOPE_DEVICE)
        return REACH_DEVICE;
    if (fence.scope == SCOPE_GROUP)
        return fence.order & ORDER_UNSTATED ? REACH_OLD_ATOMICS : REACH_GROUP;
    return fence.scope == SCOPE_SUBGROUP ? REACH_SUBGROUP : REACH_ITEM;
}

static void mark_fence(const GroupOrder *order, Fences *fences, Fence fence, unsigned spaces) {
    Reach widest = reach_of(fence);
    for (unsigned kind = 0; kind < FENCED_COUNT; kind++) {
        for (Reach reach = 0; reach <= widest && (spaces >> kind & 1); reach++) {
            fences->time[reach][kind] = fence.time;
            fences->barrier_time[reach][kind] = order->barrier_time[kind];
        }
    }
}

// A group's barrier counts as whole even if its items differ, so that one fault breeds no others.
static void pass_fence(Machine *machine, const Step *step, Fence fence, bool is_whole) {
    GroupOrder *order = &machine->group->order;
    const uint32_t *spaces = register_values(machine, step->args[0]);
    if (!(fence.order & (ORDER_ACQUIRE | ORDER_RELEASE)))
        return;
    order->has_fenced = true;
    bool is_fixed = machine->kernel->insts[step_arg(machine, step, 0)].op == IR_CONST;
    if (is_fixed && (is_whole || machine->active.count == machine->group->count)) {
        mark_fence(order, &order->fences, fence, spaces[0]);
    } else if (is_whole) {
        unsigned any = 0;
        FOR_EACH_ITEM (item, &machine->active)
            any |= spaces[item];
        mark_fence(order, &order->fences, fence, any);
    } else {
        FOR_EACH_ITEM (item, &machine->active)
            mark_fence(order, &order->items[item].fences, fence, spaces[item]);
        order->has_lone_fences = true;
    }
    if (machine->program->synchronises && (fence.order & ORDER_ACQUIRE)) {
        FOR_EACH_ITEM (item, &machine->active)
            knowledge_acquire(machine, item, fence.scope, spaces[item]);
    }
}

void order_fence(Machine *machine, const Step *step) {
    const IrInst *inst = step_inst(machine, step);
    pass_fence(machine, step, (Fence){inst->scope, inst->order, order_tick(machine)}, false);
}

uint32_t order_fence_time(const GroupOrder *order, uint32_t item, Reach reach, unsigned kind) {
    return MAX(order->fences.time[reach][kind], order->items[item].fences.time[reach][kind]);
}

static void show_to_subgroup(GroupOrder *order, uint32_t item) {
    for (unsigned kind = 0; kind < FENCED_COUNT; kind++)
        order->items[item].shown_to_subgroup[kind] =
            order_fence_time(order, item, REACH_SUBGROUP, kind);
}

static void meet_group(Machine *machine, IrValue barrier) {
    GroupOrder *order = &machine->group->order;
    for (uint32_t item = 0; order->has_lone_fences && item < machine->group->count; item++) {
        ItemOrder *own = &order->items[item];
        show_to_subgroup(order, item);
        memcpy(own->shown_to_group, own->fences.time[REACH_GROUP], sizeof own->shown_to_group);
        if (machine->program->synchronises)
            knowledge_hand_over(machine, item);
    }
    order->has_lone_fences = false;
    memcpy(order->shown, order->fences.time, sizeof order->shown);
    for (unsigned kind = 0; kind < FENCED_COUNT; kind++)
        order->barrier_time[kind] = MAX(order->barrier_time[kind], order->shown[REACH_GROUP][kind]);
    order->meeting_time = machine->clock;
    order->meeting = barrier;
    order_settle(order);
    if (machine->program->synchronises)
        knowledge_pool(machine, &machine->active, true);
}

static uint32_t *lane_times_of(const Machine *machine, uint32_t item) {
    return machine->group->order.lane_times + (size_t)item * machine->launch->subgroup_size;
}

// Those who meet have now heard from each other, and from all whom any of them had heard from.
static void meet_lanes(Machine *machine, const IrItems *lanes) {
    GroupOrder *order = &machine->group->order;
    uint32_t size = machine->launch->subgroup_size;
    if (!order->lane_times) {
        order->lane_times = g_new0(uint32_t, (size_t)machine->width * size);
        machine->memory->used += sizeof(uint32_t) * machine->width * size;
    }
    uint32_t *joined = lane_times_of(machine, items_at(lanes, 0));
    FOR_EACH_ITEM (item, lanes) {
        const uint32_t *own = lane_times_of(machine, item);
        for (uint32_t lane = 0; lane < size; lane++)
            joined[lane] = MAX(joined[lane], own[lane]);
        joined[item % size] = machine->clock;
    }
    FOR_EACH_ITEM (item, lanes)
        memmove(lane_times_of(machine, item), joined, size * sizeof *joined);
}

static void meet_subgroups(Machine *machine, IrValue barrier) {
    GroupOrder *order = &machine->group->order;
    uint32_t size = machine->launch->subgroup_size;
    order->subgroup_meeting = barrier;
    for (uint32_t done = 0; done < machine->active.count;) {
        IrItems lanes = items_of_team(&machine->active, done, size);
        done += lanes.count;
        uint32_t base = lanes.first - lanes.first % size;
        bool is_whole = lanes.count == MIN(size, machine->group->count - base);
        FOR_EACH_ITEM (item, &lanes) {
            show_to_subgroup(order, item);
            if (is_whole)
                order->items[item].subgroup_time = machine->clock;
        }
        if (!is_whole)
            meet_lanes(machine, &lanes);
        if (machine->program->synchronises)
            knowledge_pool(machine, &lanes, false);
    }
}

void order_barrier(Machine *machine, const Step *step) {
    const IrInst *inst = step_inst(machine, step);
    Fence fence = {inst->memory_scope, inst->order, order_tick(machine)};
    pass_fence(machine, step, fence, inst->scope == SCOPE_GROUP);
    if (inst->scope == SCOPE_GROUP)
        meet_group(machine, step->inst);
    else if (inst->scope == SCOPE_SUBGROUP)
        meet_subgroups(machine, step->inst);
}

// A vote is left out: it may be settled without waiting for a value that was read.
void order_collective(Machine *machine, const Step *step) {
    const IrInst *inst = step_inst(machine, step);
    GroupOrder *order = &machine->group->order;
    if (inst->type == IR_BOOL)
        return;
    uint32_t now = order_tick(machine);
    if (inst->scope == SCOPE_GROUP) {
        order->exchange_time = now;
        return;
    }
    FOR_EACH_ITEM (item, &machine->active)
        order->items[item].exchange_time = now;
}

bool order_exchanged_since(const Machine *machine, uint32_t a, uint32_t b, uint32_t time) {
    const GroupOrder *order = &machine->group->order;
    return time < order->exchange_time ||
           (share_subgroup(machine, a, b) &&
            time < MIN(order->items[a].exchange_time, order->items[b].exchange_time));
}

IrValue order_barrier_since(const Machine *machine, uint32_t a, uint32_t b, uint32_t time) {
    const GroupOrder *order = &machine->group->order;
    if (time < order->meeting_time)
        return order->meeting;
    bool met = share_subgroup(machine, a, b) &&
               (time < order->items[b].subgroup_time ||
                (order->lane_times &&
                 time < lane_times_of(machine, b)[a % machine->launch->subgroup_size]));
    return met ? order->subgroup_meeting : IR_NONE;
}

static bool barriers_order(const Machine *machine, Deed deed, uint32_t item) {
    const GroupOrder *order = &machine->group->order;
    uint32_t earlier = deed.item - machine->group->first_item;
    if (earlier >= machine->width)
        return false;
    const ItemOrder *other = &order->items[earlier];
    if (deed.time < MAX(order->barrier_time[deed.kind], other->shown_to_group[deed.kind]) ||
        machine->group->count == 1)
        return true;
    return deed.time <
               MAX(order->shown[REACH_SUBGROUP][deed.kind], other->shown_to_subgroup[deed.kind]) &&
           share_subgroup(machine, earlier, item) &&
           order_barrier_since(machine, earlier, item, deed.time) != IR_NONE;
}

bool order_holds(Machine *machine, Deed deed, uint32_t item) {
    const Group *group = machine->group;
    if (deed.item - group->first_item == machine->width)
        return !async_in_flight(&group->order, deed.time);
    return barriers_order(machine, deed, item) ||
           (machine->program->synchronises && knowledge_covers(machine, deed, item));
}
