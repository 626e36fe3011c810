// The write keeps the value in this run, but nothing makes it do so in another.
kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void clamp_and_peek(global float *out, float limit) {
    local float tile[64];
    size_t lane = get_local_id(0);
    tile[lane] = -1.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[lane ^ 1];
    tile[lane] = fmin(tile[lane], limit); // expect: warning[data-race] confirmed
}
