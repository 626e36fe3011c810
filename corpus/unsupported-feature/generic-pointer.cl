// options: --target nvidia
void clear(int *p) {
    *p = 0;
}

kernel void reset(global int *data) {
    clear(data + get_global_id(0)); // expect: error[unsupported-feature]
}
