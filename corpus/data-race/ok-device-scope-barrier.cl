// options: --ignore unsupported-feature
kernel void k(global int *partial, global atomic_int *done, global int *total) {
    if (get_local_id(0) == 0) partial[get_group_id(0)] = get_group_id(0);
    work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
    if (get_local_id(0) != 0) return;
    if (atomic_fetch_add_explicit(done, 1, memory_order_relaxed, memory_scope_device) == get_num_groups(0) - 1) {
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
        int s = 0;
        for (int i = 0; i < get_num_groups(0); i++) s += partial[i];
        *total = s;
    }
}
