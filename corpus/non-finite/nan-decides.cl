// kcheck: launch --global-size 4 --buffer in=4:2,1,-1,3
__kernel void logarithms(__global const float *in, __global float *out)
{
    int i = get_global_id(0);
    if (log(in[i]) < 0.5f) // expect: warning[non-finite] confirmed
        out[i] = 1;
}
