// The next tile is in flight while this one is used, with barriers in between.
kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void sum_tiles(global const float *in, global float *out) {
    local float tiles[2][64];
    global const float *rows = in + get_group_id(0) * 256;
    event_t events[2];
    events[0] = async_work_group_copy(tiles[0], rows, 64, 0);
    float sum = 0;
    for (int t = 0; t < 4; t++) {
        if (t < 3)
            events[(t + 1) % 2] = async_work_group_copy(tiles[(t + 1) % 2], rows + 64 * (t + 1), 64, 0);
        wait_group_events(1, &events[t % 2]);
        sum += tiles[t % 2][63 - get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = sum;
}
