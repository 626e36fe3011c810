// options: --ignore unsupported-feature
// The scope is too narrow, and reaches the fence as an argument.
void release_to(memory_scope scope) {
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, scope);
}

kernel void total_up(global int *partial, global int *done, global int *total) {
    if (get_local_id(0) == 0)
        partial[get_group_id(0)] = get_group_id(0);
    release_to(memory_scope_work_group);
    if (get_local_id(0) != 0)
        return;
    int ticket = atomic_inc(done);
    if (ticket == get_num_groups(0) - 1) {
        int sum = 0;
        for (int i = 0; i < get_num_groups(0); i++)
            sum += partial[i]; // expect: warning[data-race] confirmed
        *total = sum;
    }
}
