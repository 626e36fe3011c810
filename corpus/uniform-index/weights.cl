// The weights change, and the data under them does not.
__constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

__kernel void soften(read_only image2d_t photo, write_only image2d_t soft, int radius)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 0.0f;
    for (int dx = -radius; dx <= radius; dx++)
        sum += exp(-0.5f * dx * dx) * read_imagef(photo, nearest, at); // expect: warning[uniform-index] confirmed
    write_imagef(soft, at, sum);
}

__kernel void smooth(__global const float *a, __global const float *b, __global float *out,
                     int radius)
{
    int id = get_global_id(0);
    float sum = 0.0f;
    for (int k = -radius; k <= radius; k++)
        sum += b[k + radius] * a[id]; // expect: warning[uniform-index] confirmed
    out[id] = sum;
}

__constant float BELL[3] = {0.25f, 0.5f, 0.25f};

__kernel void soften_by_table(read_only image2d_t photo, write_only image2d_t soft)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 0.0f;
    for (int tap = 0; tap < 3; tap++)
        sum += BELL[tap] * read_imagef(photo, nearest, at); // expect: warning[uniform-index] confirmed
    write_imagef(soft, at, sum);
}
