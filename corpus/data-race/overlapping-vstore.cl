static float8 larger(float8 a, float8 b)
{
    return select(a, b, isless(a, b));
}

__kernel void max16(__global float *out, __global const float *left,
                    __global const float *right)
{
    size_t blk = get_global_id(0);
    float8 first = larger(vload8(blk, left), vload8(blk, right));
    float8 second = larger(vload8(blk + 1, left), vload8(blk + 1, right));
    vstore8(first, blk, out);
    vstore8(second, blk + 1, out); // expect: note[data-race] confirmed
}
