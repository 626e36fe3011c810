// OpenCL 1.x has no scopes, whatever a comment says.
kernel void total_up(global int *partial, global int *done, global int *total) {
    if (get_local_id(0) == 0)
        partial[get_group_id(0)] = get_group_id(0);
    write_mem_fence(CLK_GLOBAL_MEM_FENCE); // memory_scope_work_group
    if (get_local_id(0) != 0)
        return;
    int ticket = atomic_inc(done);
    if (ticket == get_num_groups(0) - 1) {
        int sum = 0;
        for (int i = 0; i < get_num_groups(0); i++)
            sum += partial[i];
        *total = sum;
    }
}
