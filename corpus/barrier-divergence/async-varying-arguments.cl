__kernel __attribute__((reqd_work_group_size(64,1,1)))
void k(__global const float *in, __global float *out) {
    __local float tile[64];
    event_t e = async_work_group_copy(tile, in + get_global_id(0), 64, 0); // expect: warning[barrier-divergence] confirmed
    wait_group_events(1, &e);
    out[get_global_id(0)] = tile[get_local_id(0)];
}
