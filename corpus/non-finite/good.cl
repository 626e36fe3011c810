__kernel void angles(__global const float2 *a, __global const float2 *b, __global float *out)
{
    int i = get_global_id(0);
    float cosine = dot(a[i], b[i]) / (length(a[i]) * length(b[i]));
    out[i] = acos(clamp(cosine, -1.0f, 1.0f));
}
