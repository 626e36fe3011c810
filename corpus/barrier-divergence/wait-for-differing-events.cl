// Each work-item waits only for the copy that it needs.
kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void add(global const float *a, global const float *b, global float *out) {
    local float left[64], right[64];
    size_t start = get_group_id(0) * 64, lane = get_local_id(0);
    event_t events[2] = {async_work_group_copy(left, a + start, 64, 0),
                         async_work_group_copy(right, b + start, 64, 0)};
    wait_group_events(1, &events[lane % 2]); // expect: warning[barrier-divergence] confirmed
    out[start + lane] = lane % 2 ? right[lane] : left[lane];
}
