// options: --ignore unsupported-feature
// Neighbours in a subgroup need no wider fence.
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void swap_pairs(global float *values, global float *out) {
    size_t i = get_global_id(0);
    values[i] = i;
    work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_sub_group);
    out[i] = values[i ^ 1];
}
