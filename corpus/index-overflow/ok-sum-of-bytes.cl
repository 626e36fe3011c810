// kcheck: launch --global-size 64 --buffer a=64:200 --buffer b=64:100 --buffer table=256
__kernel void substitute(__global uchar *a, __global const uchar *b, __global const uchar *table)
{
    int id = get_global_id(0);
    a[id] = table[(uchar)(a[id] + b[id])];
}
