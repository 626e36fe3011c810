// options: --select buffer-alias
__kernel void checksum(__global const uint *words, __global uint *out)
{
    size_t id = get_global_id(0);
    out[id] = words[id] + ((__global const ushort *)words)[2 * id + 1]; // expect: note[buffer-alias]
}
