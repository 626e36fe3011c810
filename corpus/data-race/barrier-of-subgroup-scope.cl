// options: --ignore unsupported-feature
kernel __attribute__((reqd_work_group_size(128,1,1))) void k(global float *a, global float *out) {
    size_t g = get_global_id(0);
    a[g] = g;
    work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_sub_group);
    out[g] = a[g ^ 127]; // expect: warning[data-race] confirmed
}
