__kernel __attribute__((reqd_work_group_size(64,1,1)))
void k(__global float *a, __global float *out) {
    size_t g = get_global_id(0);
    a[g] = g;
    read_mem_fence(CLK_GLOBAL_MEM_FENCE);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[g] = a[g ^ 1]; // expect: warning[data-race] confirmed
}
