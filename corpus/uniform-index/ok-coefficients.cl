// One fixed element meets data that changes.
__kernel void scaled_rows(__global const float *rows, __global const float *scales,
                          __global float *out, int width)
{
    int row = get_global_id(0);
    float sum = 0.0f;
    for (int x = 0; x < width; x++)
        sum += scales[row] * rows[row * width + x];
    out[row] = sum;
}

__kernel void one_coefficient(__global const float *in, __constant float *c, __global float *out,
                              int n)
{
    float sum = 0.0f;
    for (int k = 0; k < n; k++)
        sum += c[0] * in[k];
    out[get_global_id(0)] = sum;
}

__kernel void spread(__global const float *rows, __global const float *means, __global float *out,
                     int width)
{
    int row = get_global_id(0);
    float sum = 0.0f;
    for (int x = 0; x < width; x++)
        sum += rows[row * width + x] - means[row];
    out[row] = sum;
}

__kernel void above_first(__global const float *rows, __global int *counts, int width)
{
    int row = get_global_id(0);
    int count = 0;
    for (int x = 0; x < width; x++)
        count += rows[row * width + x] > rows[row * width];
    counts[row] = count;
}

__kernel void energy(__global const float *charge, __global float *out, int n)
{
    int id = get_global_id(0);
    float sum = 0.0f;
    for (int other = 0; other < n; other++)
        sum += charge[id] * charge[other];
    out[id] = sum;
}

__kernel void nearest(__global const float2 *points, __global const float2 *centres,
                      __global float *gaps, int n)
{
    int id = get_global_id(0);
    float best = INFINITY;
    for (int c = 0; c < n; c++)
        best = fmin(best, distance(points[id], centres[c]));
    gaps[id] = best;
}
