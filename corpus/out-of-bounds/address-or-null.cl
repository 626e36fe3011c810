kernel void mark(ulong address, int n)
{
    int i = get_global_id(0);
    global float *cells = i < n ? (global float *)address : 0;
    cells[i] = 1; // expect: warning[out-of-bounds]
}
