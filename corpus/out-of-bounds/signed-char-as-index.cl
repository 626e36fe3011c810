// options: --global-size 1 --buffer text=16:-23
__kernel void count_letters(__global const char *text, __global uint *counts)
{
    uint seen[256] = {0};
    for (int k = 0; k < 16; k++)
        seen[text[get_global_id(0) * 16 + k]]++; // expect: warning[out-of-bounds] confirmed
    counts[get_global_id(0)] = seen['e'];
}
