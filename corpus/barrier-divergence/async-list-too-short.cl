// The wait leaves out the last event of its list.
kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void add(global const float *a, global const float *b, global float *out) {
    local float left[64], right[64];
    size_t start = get_group_id(0) * 64, lane = get_local_id(0);
    left[lane] = a[start + lane];
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t events[2];
    events[0] = async_work_group_copy(right, b + start, 64, 0);
    events[1] = async_work_group_copy(out + start, left, 64, 0); // expect: warning[barrier-divergence] confirmed
    wait_group_events(1, events);
}
