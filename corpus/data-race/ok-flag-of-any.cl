__kernel void any_positive(__global const float *in, __global int *found, int n)
{
    int i = get_global_id(0);
    if (i < n && in[i] > 0.0f)
        *found = 1;
}
