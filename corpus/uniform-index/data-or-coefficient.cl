// The first two kernels forget their counters and the rest are correct, but all have one shape.
__kernel void fir(__global const float *signal, __global const float *taps, __global float *out,
                  int tap_count)
{
    int id = get_global_id(0);
    float sum = 0.0f;
    for (int k = 0; k < tap_count; k++)
        sum = mad(taps[k], signal[id], sum); // expect: note[uniform-index] confirmed
    out[id] = sum;
}

__kernel void fourier(__global const float *wave, __global float *spectrum, int n)
{
    int bin = get_global_id(0);
    float real = 0.0f;
    for (int t = 0; t < n; t++)
        real += wave[bin] * cos(2.0f * M_PI_F * bin * t / n); // expect: note[uniform-index] confirmed
    spectrum[bin] = real;
}

__kernel void listeners(__global const float *gain, __global const float *signal,
                        __global float *heard, int n)
{
    int id = get_global_id(0);
    float sum = 0.0f;
    for (int t = 0; t < n; t++)
        sum += gain[id] * signal[t]; // expect: note[uniform-index] confirmed
    heard[id] = sum;
}

__constant float RESPONSE[256] = {0.5f, 0.25f};

__kernel void total_response(__global const float *dose, __global float *out)
{
    int id = get_global_id(0);
    float sum = 0.0f;
    for (int band = 0; band < 256; band++)
        sum += dose[id] * RESPONSE[band]; // expect: note[uniform-index] confirmed
    out[id] = sum;
}

__kernel void present_value(__global const float *payment, __global const int *years,
                            __global float *out, float interest)
{
    int id = get_global_id(0);
    float discount = 1.0f, sum = 0.0f;
    int months = 0;
    for (int year = 0; year < years[id]; year++) {
        discount /= 1.0f + interest;
        sum += payment[id] * discount; // expect: note[uniform-index] confirmed
        months += 12;
    }
    out[id] = sum + months;
}
