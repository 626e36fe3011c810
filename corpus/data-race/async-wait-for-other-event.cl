// Two copies are in flight, and the first wait is for just one.
kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void add(global const float *a, global const float *b, global float *out) {
    local float left[64], right[64];
    size_t start = get_group_id(0) * 64, lane = get_local_id(0);
    event_t first = async_work_group_copy(left, a + start, 64, 0);
    event_t second = async_work_group_copy(right, b + start, 64, 0);
    wait_group_events(1, &first);
    out[start + lane] = left[lane] + right[lane]; // expect: warning[data-race] confirmed
    wait_group_events(1, &second);
}
