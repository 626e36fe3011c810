// options: --global-size 12,8 --arg width=12 --arg height=8
// The wrong side is the pitch, which is right only for tall images.
__kernel void gradient(__global float *out, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x < width && y < height)
        out[y * height + x] = (float)x / width; // expect: warning[data-race] confirmed
}
