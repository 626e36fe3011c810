kernel void blur(global const float *in, global float *out, int width, int height, int pitch)
{
    local float tile[16][16];
    int x = get_global_id(0), y = get_global_id(1);
    int across = get_local_id(0), down = get_local_id(1);
    bool inside = x < width && y < height;
    tile[down][across] = inside ? in[y * pitch + x] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (inside)
        out[y * pitch + x] = (tile[down][across] + tile[down][across ^ 1]) / 2;
}
