// options: --target nvidia -cl-std=CL3.0
void clear(int *p) {
    *p = 0;
}

kernel void reset(global int *data) {
    int value;
    clear(&value);
    data[get_global_id(0)] = value;
}
