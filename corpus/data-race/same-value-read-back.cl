// Each work-item reads back a value that it stored itself, as all the others did.
kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void fill(global int *out) {
    local int base;
    base = get_group_id(0) * 64;
    out[base + get_local_id(0)] = base; // expect: note[data-race] confirmed
}
