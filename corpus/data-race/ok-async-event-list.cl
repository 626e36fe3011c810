// One wait takes a list of events, and a later copy sends the result.
kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void add(global const float *a, global const float *b, global float *out) {
    local float left[64], right[64];
    size_t start = get_group_id(0) * 64, lane = get_local_id(0);
    event_t events[2] = {async_work_group_copy(left, a + start, 64, 0),
                         async_work_group_copy(right, b + start, 64, 0)};
    wait_group_events(2, events);
    left[lane] += right[63 - lane];
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t sent = async_work_group_copy(out + start, left, 64, 0);
    wait_group_events(1, &sent);
}
