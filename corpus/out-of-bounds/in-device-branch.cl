// options: --target nvidia
#if __OPENCL_VERSION__ >= 200
#define N 8
#else
#define N 16
#endif
kernel void k(global int *o) {
    int a[N];
    for (int i = 0; i < 16; i++)
        a[i] = i; // expect: warning[out-of-bounds] confirmed
    o[get_global_id(0)] = a[get_global_id(0) & 7];
}
