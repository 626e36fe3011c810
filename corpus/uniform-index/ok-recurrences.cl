// The same element is read each time, and the state moves on.
__kernel void horner(__global const float *x, __constant float *terms, __global float *y, int n)
{
    int id = get_global_id(0);
    float value = 0.0f;
    for (int k = 0; k < n; k++)
        value = value * x[id] + terms[k];
    y[id] = value;
}

__kernel void newton(__global const float *squares, __global float *roots)
{
    int id = get_global_id(0);
    float root = 1.0f;
    for (int k = 0; k < 8; k++)
        root = 0.5f * (root + squares[id] / root);
    roots[id] = root;
}

__kernel void series(__global const float *x, __global float *y)
{
    int id = get_global_id(0);
    float term = 1.0f, sum = 1.0f;
    for (int k = 1; k < 10; k++) {
        term *= x[id] / k;
        sum += term;
    }
    y[id] = sum;
}

__kernel void drift(__global float4 *position, __global const float4 *velocity, float dt, int steps)
{
    int id = get_global_id(0);
    float4 at = position[id];
    for (int step = 0; step < steps; step++)
        at += velocity[id] * dt;
    position[id] = at;
}

__kernel void ramps(__global const float *slopes, __global float *out, int n)
{
    int id = get_global_id(0);
    float level = 0.0f;
    for (int k = 0; k < n; k++) {
        level += slopes[id];
        out[id * n + k] = level;
    }
}
