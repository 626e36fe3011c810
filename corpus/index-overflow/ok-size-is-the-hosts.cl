__kernel void scale(__global float *picture, int width, int height)
{
    short x = get_global_id(0), y = get_global_id(1);
    if (x < width && y < height)
        picture[mad24((int)y, width, (int)x)] *= 2;
}
