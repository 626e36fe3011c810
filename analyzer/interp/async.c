// A group's asynchronous copies. Each is made at once, by an item of its own, and is ordered with
// what follows only by a wait for its event.
#include "analyzer/interp/order.h"

enum {
    COPY_OPERANDS = 6,
    EVENT_OPERAND = 5,
};

static int compare_times(const void *a, const void *b) {
    uint32_t left = ((const AsyncCopy *)a)->time;
    uint32_t right = ((const AsyncCopy *)b)->time;
    return (left > right) - (left < right);
}

AsyncCopy *async_in_flight(const GroupOrder *order, uint32_t time) {
    AsyncCopy wanted = {.time = time};
    return order->copies->len == 0 ? NULL
                                   : bsearch(&wanted, order->copies->data, order->copies->len,
                                             sizeof wanted, compare_times);
}

void execute_async_copy(Machine *machine, const Step *step) {
    GroupOrder *order = &machine->group->order;
    uint32_t first = items_at(&machine->active, 0);
    uint64_t args[COPY_OPERANDS];
    for (unsigned i = 0; i < COPY_OPERANDS; i++) {
        require_agreement(machine, step, i);
        args[i] = value_get(machine, step_arg(machine, step, i), first);
    }
    AsyncCopy copy = {
        .inst = step->inst, .time = order_tick(machine), .event = args[EVENT_OPERAND]};
    if (copy.event == 0)
        copy.event = copy.time;
    g_array_append_val(order->copies, copy);
    machine->memory->used += sizeof copy;
    order_settle(order);
    uint64_t size = step_inst(machine, step)->imm;
    for (uint64_t n = 0; n < args[2] && within_limits(machine); n++) {
        uint64_t pointers[2] = {ir_pointer_add(args[0], n * args[3] * size),
                                ir_pointer_add(args[1], n * args[4] * size)};
        copy_bytes(machine, step, machine->width, pointers, size);
    }
    FOR_EACH_ITEM (item, &machine->active)
        value_set(machine, step->inst, item, copy.event);
    tags_set(machine, step->result, 0);
}

// False past the end of the list. An event that was never set reads as none.
static bool read_event(Machine *machine, const Step *step, uint32_t item, uint32_t index,
                       uint64_t *event) {
    IrValue list = step_arg(machine, step, 0);
    uint64_t pointer = ir_pointer_add(value_get(machine, list, item), index * sizeof *event);
    Place place = locate(machine, step->inst, item, pointer, sizeof *event, false,
                         value_tag(machine, list, item));
    if (place.region)
        region_read(machine->memory, place.region, place.address, (uint8_t *)event, NULL,
                    sizeof *event);
    machine->run->steps++;
    return place.region != NULL;
}

static void complete(Machine *machine, uint64_t event) {
    GArray *copies = machine->group->order.copies;
    unsigned kept = 0;
    for (unsigned i = 0; i < copies->len; i++)
        if (g_array_index(copies, AsyncCopy, i).event != event)
            g_array_index(copies, AsyncCopy, kept++) = g_array_index(copies, AsyncCopy, i);
    machine->run->steps += copies->len;
    machine->memory->used -= (copies->len - kept) * sizeof(AsyncCopy);
    g_array_set_size(copies, kept);
}

void execute_async_wait(Machine *machine, const Step *step) {
    uint32_t first = items_at(&machine->active, 0);
    require_agreement(machine, step, 1);
    int32_t count = (int32_t)value_get(machine, step_arg(machine, step, 1), first);
    uint64_t event = 0;
    for (int32_t n = 0;
         n < count && within_limits(machine) && read_event(machine, step, first, n, &event); n++) {
        complete(machine, event);
        FOR_EACH_ITEM (item, &machine->active) {
            uint64_t own = event;
            if (read_event(machine, step, item, n, &own) && own != event) {
                event_disagreement(machine, step->inst, first, item, 0);
                complete(machine, own);
            }
        }
    }
    order_settle(&machine->group->order);
}

// A race with the copy has already shown that the wait is missing.
void async_end_group(Machine *machine) {
    const GArray *copies = machine->group->order.copies;
    for (unsigned i = 0; i < copies->len; i++) {
        const AsyncCopy *copy = &g_array_index(copies, AsyncCopy, i);
        Event event = {.kind = EVENT_DIVERGENCE, .mismatch = MISMATCH_NO_WAIT, .inst = copy->inst};
        if (!copy->has_raced)
            event_record(machine, &event, 0, machine->group->first_item);
    }
}
