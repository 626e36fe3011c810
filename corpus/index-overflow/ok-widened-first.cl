// kcheck: launch --global-size 70000 --local-size 100 --arg pitch=40000
__kernel void first_column(__global const uchar *picture, __global uchar *column, int pitch)
{
    int y = get_global_id(0);
    column[y] = picture[(long)y * pitch];
}
