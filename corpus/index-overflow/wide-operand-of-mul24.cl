// kcheck: launch --global-size 4 --arg plane=20000000
__kernel void corners(__global const uchar *volume, __global uchar *corner, int plane)
{
    int z = get_global_id(0);
    corner[z] = volume[mul24(z, plane)]; // expect: warning[index-overflow] confirmed
}
