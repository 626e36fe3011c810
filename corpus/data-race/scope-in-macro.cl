// options: --ignore unsupported-feature
#define INC(p) atomic_fetch_add_explicit(p, 1, memory_order_relaxed, memory_scope_work_group)
kernel void k(global atomic_int *n, global int *slot) {
    slot[get_global_id(0)] = INC(n) + get_group_id(0); // expect: warning[data-race] confirmed
}
