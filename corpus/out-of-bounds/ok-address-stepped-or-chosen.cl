// Addresses that the host passes as numbers, by way of a loop and of a choice.
kernel void walk(ulong address, int n)
{
    global float *cell = (global float *)address + get_global_id(0) * n;
    for (int i = 0; i < n; i++)
        *cell++ = i;
}

kernel void pick(ulong front, ulong back, int flip)
{
    global float *cells = flip ? (global float *)back : (global float *)front;
    cells[get_global_id(0)] = 1;
}
