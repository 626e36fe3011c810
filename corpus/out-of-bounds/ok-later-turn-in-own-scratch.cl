__kernel void powers(__global float *scratch, __global float *out, int count)
{
    int id = get_global_id(0), stride = get_global_size(0);
    if (id >= count)
        return;
    for (int k = 0; k < 4; k++)
        scratch[id + k * stride] = pown(out[id], k);
    for (int k = 0; k < 4; k++)
        out[id] += scratch[id + k * stride];
}
