// The source is reused while the copy may still be reading it.
kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void add(global const float *a, global const float *b, global float *out) {
    local float left[64], right[64];
    size_t start = get_group_id(0) * 64, lane = get_local_id(0);
    left[lane] = a[start + lane];
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t sent = async_work_group_copy(out + start, left, 64, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    left[lane] = b[start + lane]; // expect: warning[data-race] confirmed
    wait_group_events(1, &sent);
}
