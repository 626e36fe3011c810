// Happens-before between work-items, through barriers, fences and atomics. The rules are in
// docs/memory-model.md.
#ifndef KCHECK_ANALYZER_INTERP_ORDER_H
#define KCHECK_ANALYZER_INTERP_ORDER_H

#include "analyzer/interp/machine.h"

// What a work-item of the launch did to one kind of memory, at one time.
typedef struct {
    uint32_t item, time;
    unsigned kind;
} Deed;

static inline unsigned fenced_kind(IrSpace space) {
    if (space == SPACE_LOCAL)
        return FENCED_LOCAL;
    return space == SPACE_IMAGE ? FENCED_IMAGE : FENCED_GLOBAL;
}

static inline bool share_subgroup(const Machine *machine, uint32_t a, uint32_t b) {
    uint32_t size = machine->launch->subgroup_size;
    return MAX(a, b) < machine->width && a / size == b / size;
}

// Folds a number into a key of one of the machine's hash tables.
static inline uint64_t key_with(uint64_t key, uint64_t number) {
    key = (key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return key ^ key >> 29 ^ number;
}

// order.c. In all of these, `item` is an index in the current group.
uint32_t order_tick(Machine *machine);
void order_start_group(Machine *machine);
void order_settle(GroupOrder *order);

// These three act for the active items.
void order_barrier(Machine *machine, const Step *step);
void order_fence(Machine *machine, const Step *step);
void order_collective(Machine *machine, const Step *step);

// The time of the item's last fence of that reach or more.
uint32_t order_fence_time(const GroupOrder *order, uint32_t item, Reach reach, unsigned kind);

// The last barrier that two items of the group passed together after `time`, or IR_NONE.
IrValue order_barrier_since(const Machine *machine, uint32_t a, uint32_t b, uint32_t time);

// Whether both have given operands to an operation of their group or subgroup after `time`.
bool order_exchanged_since(const Machine *machine, uint32_t a, uint32_t b, uint32_t time);

// Whether the deed happens before the item's present step.
bool order_holds(Machine *machine, Deed deed, uint32_t item);

// knowledge.c
void knowledge_init(Machine *machine);
void knowledge_clear(Machine *machine);

// An atomic of `item` read or wrote the place that `key` stands for.
void knowledge_read(Machine *machine, const IrInst *inst, uint32_t item, uint64_t key,
                    IrSpace space);
void knowledge_write(Machine *machine, const IrInst *inst, uint32_t item, uint64_t key,
                     IrSpace space);

// An acquiring fence takes in what the item's relaxed atomics have seen within its reach.
void knowledge_acquire(Machine *machine, uint32_t item, IrScope scope, unsigned spaces);

// At a barrier, its items come to know what any of them knows.
void knowledge_pool(Machine *machine, const IrItems *items, bool whole_group);

// At a barrier, the item leaves what it alone has fenced for any of the group to release.
void knowledge_hand_over(Machine *machine, uint32_t item);

bool knowledge_covers(Machine *machine, Deed deed, uint32_t item);

// What an atomic that nearly orders the deed lacks; GAP_UNSYNCHRONISED if there is none.
OrderGap knowledge_gap(Machine *machine, Deed deed, uint32_t item);

// Whether `item` has learnt, by an atomic of its group, of all atomics on `key` up to `time`.
bool knowledge_has_seen(const Machine *machine, uint64_t key, uint32_t time, uint32_t item);

// async.c. The group's copy that started at `time`, unless it has been waited for.
AsyncCopy *async_in_flight(const GroupOrder *order, uint32_t time);
void async_end_group(Machine *machine);

#endif
