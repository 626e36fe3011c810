// options: --ignore unsupported-feature
// The source differs between groups, but not within one.
kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void spread(global const float *in, global float *out) {
    size_t i = get_global_id(0);
    out[i] = work_group_broadcast(in[i], get_group_id(0) % 64);
}
