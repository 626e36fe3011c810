__kernel void shift_right(__global const float *in, __global float *out, uint last)
{
    uint x = get_global_id(0);
    out[x] = in[min(max(x - 2, 0u), last)]; // expect: warning[index-overflow] confirmed
}
