// The host passes the address of a shared buffer as a number.
kernel void fill(ulong address, float value)
{
    global float *cells = (global float *)(address + 16);
    cells[get_global_id(0)] = value;
}
