// Several set the flag to one value, and others read it too soon.
kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void any_low(global int *out) {
    local int found;
    if (get_local_id(0) == 0)
        found = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) < 4)
        found = 1;
    out[get_global_id(0)] = found; // expect: warning[data-race] confirmed
}
