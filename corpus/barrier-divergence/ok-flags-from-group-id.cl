// The flags are computed, and the same throughout each group.
kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void mirror(global float *out) {
    local float tile[64];
    tile[get_local_id(0)] = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE | (get_group_id(0) == 0 ? CLK_GLOBAL_MEM_FENCE : 0));
    out[get_global_id(0)] = tile[63 - get_local_id(0)];
}
