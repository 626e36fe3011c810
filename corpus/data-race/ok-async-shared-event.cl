// Two copies share one event, so one wait completes both.
kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void add(global const float *a, global const float *b, global float *out) {
    local float left[64], right[64];
    size_t start = get_group_id(0) * 64, lane = get_local_id(0);
    event_t both = async_work_group_copy(left, a + start, 64, 0);
    async_work_group_copy(right, b + start, 64, both);
    wait_group_events(1, &both);
    out[start + lane] = left[lane] + right[lane];
}
