// options: --select constant-pointer
__kernel void recolour(__global uchar *pixels, __constant uchar *palette)
{
    size_t i = get_global_id(0);
    pixels[i] = palette[pixels[i]]; // expect: note[constant-pointer] confirmed
}
