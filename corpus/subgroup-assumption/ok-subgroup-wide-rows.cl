// options: --subgroup-size 64 --select subgroup-assumption,data-race,out-of-bounds
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#define WAVE 64
#define SLICES 4

kernel void column_totals(global const float *m, global float *totals, int rows, int depth)
{
    local float partial[WAVE * (SLICES - 1)];
    int row = get_global_id(0);
    int slice = get_local_id(1);
    int lane = get_sub_group_local_id();

    float acc = 0.0f;
    for (int d = slice; d < depth; d += SLICES)
        acc += m[d * rows + row];

    if (slice == 1) partial[lane] = acc;
    if (slice == 2) partial[WAVE + lane] = acc;
    if (slice == 3) partial[2 * WAVE + lane] = acc;
    barrier(CLK_LOCAL_MEM_FENCE);

    if (slice == 0)
        totals[row] = acc + partial[lane] + partial[WAVE + lane] + partial[2 * WAVE + lane];
}
