// A host may round up the launches of one kernel and not those of the other.
__kernel void scale(__global float *data, float factor, int count)
{
    int i = get_global_id(0);
    if (i < count)
        data[i] *= factor;
}

__kernel void shift(__global float *data, float amount, int count)
{
    int i = get_global_id(0);
    data[i] += amount;
}
