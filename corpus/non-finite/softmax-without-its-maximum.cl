// kcheck: launch --global-size 2 --buffer scores=2:1,95
__kernel void softmax(__global const float *scores, __global float *shares)
{
    int i = get_global_id(0);
    shares[i] = exp(scores[i]) * 0.5f; // expect: warning[non-finite] confirmed
}
