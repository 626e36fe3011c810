// options: --ignore unsupported-feature
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
kernel __attribute__((reqd_work_group_size(128,1,1))) void k(global int *out) {
    local atomic_int n;
    if (get_local_id(0) == 0) atomic_init(&n, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = atomic_fetch_add_explicit(&n, 1, memory_order_relaxed, memory_scope_sub_group); // expect: warning[data-race] confirmed
}
