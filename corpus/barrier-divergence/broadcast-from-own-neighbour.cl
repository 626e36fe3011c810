// options: --ignore unsupported-feature
// A broadcast has one source for the whole group.
kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void rotate(global const float *in, global float *out) {
    size_t i = get_global_id(0);
    out[i] = work_group_broadcast(in[i], (get_local_id(0) + 1) % 64); // expect: warning[barrier-divergence] confirmed
}
