__kernel __attribute__((reqd_work_group_size(64,1,1)))
void k(__global float *out) {
    __local float tile[64];
    tile[get_local_id(0)] = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    async_work_group_copy(out + get_group_id(0) * 64, tile, 64, 0); // expect: warning[barrier-divergence] confirmed
}
