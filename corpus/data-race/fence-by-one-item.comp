#version 450
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer B { uint a[]; };
layout(binding = 1) writeonly buffer O { uint o[]; };
void main() {
    uint g = gl_GlobalInvocationID.x;
    a[g] = g;
    if (gl_LocalInvocationID.x == 0u) memoryBarrierBuffer();
    barrier();
    o[g] = a[g ^ 1u]; // expect: warning[data-race] confirmed
}
