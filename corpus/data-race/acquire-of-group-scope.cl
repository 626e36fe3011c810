// options: --ignore unsupported-feature
// The acquiring fence does not reach the other groups.
kernel void total_up(global int *partial, global atomic_int *done, global int *total) {
    if (get_local_id(0) == 0)
        partial[get_group_id(0)] = get_group_id(0);
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
    if (get_local_id(0) != 0)
        return;
    int ticket = atomic_fetch_add_explicit(done, 1, memory_order_relaxed, memory_scope_device);
    if (ticket == get_num_groups(0) - 1) {
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_work_group);
        int sum = 0;
        for (int i = 0; i < get_num_groups(0); i++)
            sum += partial[i]; // expect: warning[data-race] confirmed
        *total = sum;
    }
}
