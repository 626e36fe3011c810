// options: --ignore unsupported-feature
// Each group has a counter of its own, so the narrow scope is enough.
#define NEXT(p) atomic_fetch_add_explicit(p, 1, memory_order_relaxed, memory_scope_work_group)
kernel void number(global atomic_int *counters, global int *ranks) {
    ranks[get_global_id(0)] = NEXT(&counters[get_group_id(0)]);
}
