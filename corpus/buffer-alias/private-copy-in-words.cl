typedef struct { ulong low, high; } wide;

static void copy_state(void *to, const void *from)
{
    for (int k = 0; k < 4; k++)
        ((uint *)to)[k] = ((const uint *)from)[k]; // expect: warning[buffer-alias] confirmed
}

__kernel void fold(__global const ulong *in, __global ulong *out)
{
    int id = get_global_id(0);
    wide state = {in[2 * id], in[2 * id + 1] * 3}, kept;
    copy_state(&kept, &state);
    out[id] = kept.low ^ kept.high;
}
