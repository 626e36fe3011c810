// The weight of a row stays while the loop crosses that row.
__kernel void resample(__global const float *in, __global const float2 *phases,
                       __global float *out)
{
    int id = get_global_id(0);
    float across[4], down[4];
    for (int i = 0; i < 4; i++) {
        across[i] = exp(-fabs(phases[id].x - i));
        down[i] = exp(-fabs(phases[id].y - i));
    }
    float sum = 0.0f;
    for (int y = 0; y < 4; y++)
        for (int x = 0; x < 4; x++)
            sum += down[y] * across[x] * in[id * 16 + y * 4 + x];
    out[id] = sum;
}
