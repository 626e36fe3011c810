__kernel void multiply_sparse(__global const int *starts, __global const int *columns,
                              __global const float *values, __global const float *x,
                              __global float *y)
{
    int row = get_global_id(0);
    int first = starts[row];
    float sum = 0.0f;
    for (int j = first; j < starts[row + 1]; j++)
        sum += values[first] * x[columns[j]]; // expect: warning[uniform-index] confirmed
    y[row] = sum;
}

__kernel void multiply_copied(__global const float *matrices, __global const float *vectors,
                              __global float *out, uint lane)
{
    int id = get_global_id(0);
    float own[8];
    for (int i = 0; i < 8; i++)
        own[i] = vectors[id * 8 + i];
    float sum = 0.0f;
    for (int i = 0; i < 8; i++)
        sum += matrices[id * 8 + i] * own[lane % 8]; // expect: warning[uniform-index] confirmed
    out[id] = sum;
}
