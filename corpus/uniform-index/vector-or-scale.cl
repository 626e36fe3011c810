// options: --select uniform-index
// This forgets its counter, but has the shape of rows that are each scaled and summed.
__kernel void multiply(__global const float *matrix, __global const float *vector,
                       __global float *out, int columns)
{
    int row = get_global_id(0);
    float sum = 0.0f;
    for (int column = 0; column < columns; column++)
        sum += matrix[row * columns + column] * vector[row]; // expect: note[uniform-index] confirmed
    out[row] = sum;
}
