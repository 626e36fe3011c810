#version 450
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer In { float src[]; };
layout(binding = 1) writeonly buffer Out { float dst[]; };
shared uint brightest;

void main() {
    if (gl_LocalInvocationIndex == 0u)
        atomicExchange(brightest, 0u);
    barrier();
    atomicMax(brightest, uint(src[gl_GlobalInvocationID.x] * 255.0));
    barrier();
    dst[gl_GlobalInvocationID.x] = float(brightest);
}
