__kernel void finish(__global uint *arrived, __global uint *rounds)
{
    if (atomic_inc(arrived) == get_global_size(0) - 1) {
        atomic_xchg(arrived, 0);
        atomic_inc(rounds);
    }
}
