#include "analyzer/interp/races.h"

enum {
    MAX_CELL_BYTES = 16,
};

static unsigned address_taint(const Machine *machine, IrValue inst, uint32_t item) {
    if (item == machine->width)
        return 0;
    const IrInst *access = &machine->kernel->insts[inst];
    unsigned count = access->op == IR_IMAGE_READ || access->op == IR_IMAGE_WRITE ? 5 : 1;
    count = access->op == IR_COPY ? 2 : count;
    unsigned taint = 0;
    for (unsigned i = 0; i < count; i++)
        taint |= register_tag(machine, program_arg(machine->program, inst, i), item) & TAG_TAINT;
    return taint;
}

bool races_judge(Tracker tracker, Stamp earlier, uint32_t item, uint64_t address, unsigned size,
                 bool unchanged) {
    Machine *machine = tracker.machine;
    const GroupOrder *order = &machine->group->order;
    uint32_t other = earlier.item - tracker.first_item;
    bool same_group = other <= machine->width;
    if (same_group && (tracker.what & earlier.what & ACCESS_ATOMIC))
        return false;
    if (order_holds(machine, earlier.item, earlier.time, fenced_kind(tracker.region->space), item))
        return false;
    if (!same_group && (earlier.what & ~tracker.what & ACCESS_ATOMIC) &&
        order_has_seen(machine, ir_pointer(tracker.region->object, (int64_t)address), earlier.time,
                       item))
        return false;
    uint32_t subgroup_size = machine->launch->subgroup_size;
    bool writes = tracker.what & ACCESS_WRITES;
    bool met_since = same_group && other < machine->width && earlier.time < order->meeting_time;
    Event event = {
        .kind = EVENT_RACE,
        .inst = tracker.what >> ACCESS_BITS,
        .other = earlier.what >> ACCESS_BITS,
        .object = tracker.region->object,
        .offset = (int64_t)address,
        .size = size,
        .taint = address_taint(machine, tracker.what >> ACCESS_BITS, item),
        .writes = writes,
        .other_writes = earlier.what & ACCESS_WRITES,
        .same_value = writes ? unchanged : (earlier.what & ACCESS_REPEATS) != 0,
        .gap = met_since ? GAP_UNFENCED_BARRIER : GAP_UNSYNCHRONISED,
        .same_group = same_group,
        .same_subgroup = other < machine->width && other / subgroup_size == item / subgroup_size,
        .weak_barrier = met_since ? order->meeting : IR_NONE,
    };
    event.is_tolerated = event.same_value || (met_since && !event.other_writes);
    event_record(machine, &event, item, earlier.item);
    return true;
}

// A page's cells are as large as its accesses allow, and split when a smaller one comes.
static void fit_cells(Memory *memory, Page *page, unsigned shift) {
    if (page->cells && page->cell_shift <= shift)
        return;
    size_t count = PAGE_BYTES >> shift;
    Cell *cells = g_new0(Cell, count);
    for (size_t i = 0; page->cells && i < count; i++)
        cells[i] = page->cells[i >> (page->cell_shift - shift)];
    g_free(page->cells);
    page->cells = cells;
    page->cell_shift = shift;
    memory->used += count * sizeof(Cell);
}

void track_range(Tracker tracker, uint32_t item, uint64_t address, uint64_t size, bool unchanged) {
    Memory *memory = tracker.machine->memory;
    unsigned shift = __builtin_ctzll(address | size | MAX_CELL_BYTES);
    unsigned kind = tracker.what & ((1 << ACCESS_BITS) - 1);
    for (uint64_t at = address; at < address + size;) {
        Page *page = region_page(memory, tracker.region, at);
        if (page == &memory->overflow)
            return;
        fit_cells(memory, page, shift);
        track_cell(&tracker, &page->cells[at % PAGE_BYTES >> page->cell_shift], kind, item, at,
                   MIN(size, MAX_CELL_BYTES), unchanged);
        at += 1U << page->cell_shift;
    }
}
