__kernel void climb(__global float *node, __global const int *child, __global float *copy, int level)
{
    int id = get_global_id(0);
    node[level + id] = 1;
    copy[id] = node[child[id]];
}
