// kcheck: launch --global-size 4 --buffer in=4:2,1,-1,3
__kernel void logarithms(__global const float *in, __global float *out)
{
    int i = get_global_id(0);
    float level = log(in[i]);
    if (level > 0)
        out[i] = level;
}
