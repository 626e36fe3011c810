__kernel void count_bright(__global const float *pixels, __global int *bright)
{
    if (get_global_id(0) == 0)
        atomic_xchg(bright, 0);
    if (pixels[get_global_id(0)] > 0.5f)
        atomic_inc(bright); // expect: warning[data-race] confirmed
}
