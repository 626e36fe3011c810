__kernel void copy_row(__global const float *in, __global float *out)
{
    int id = get_global_id(0);
    if (id >= 100000)
        return;
    int from = id;
    out[id] = in[from];
}
