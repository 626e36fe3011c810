__kernel __attribute__((reqd_work_group_size(64,1,1)))
void k(__global float *out) {
    __local float tile[64];
    int l = get_local_id(0);
    tile[l] = l;
    barrier(l == 0 ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE); // expect: warning[barrier-divergence] confirmed
    out[get_global_id(0)] = tile[63-l];
}
