__kernel void copy_row(__global const float *in, __global float *out)
{
    int id = get_global_id(0);
    if (id >= 65536)
        return;
    ushort from = id;
    out[id] = in[from];
}
