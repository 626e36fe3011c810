// The second kernel is right for a launch of exactly width by height.
__kernel void darken(__global float *pixels, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    pixels[y * width + x] *= 0.5f;
}

__kernel void clear(__global float *pixels, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    pixels[y * width + x] = 0.0f;
}
