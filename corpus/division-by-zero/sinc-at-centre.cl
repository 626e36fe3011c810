// options: --global-size 17
__kernel void sinc_taps(__global float *taps)
{
    float x = 0.25f * ((int)get_global_id(0) - 8);
    taps[get_global_id(0)] = sin(x) / x; // expect: warning[division-by-zero] confirmed
}
