#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer P { uint partial[]; };
layout(binding = 1) buffer C { uint done; uint total; };
void main() {
    if (gl_LocalInvocationID.x != 0u) return;
    partial[gl_WorkGroupID.x] = gl_WorkGroupID.x;
    memoryBarrierBuffer();
    if (atomicAdd(done, 1u) == gl_NumWorkGroups.x - 1u) {
        uint s = 0u;
        for (uint i = 0u; i < gl_NumWorkGroups.x; i++) s += partial[i]; // expect: warning[data-race] confirmed
        total = s;
    }
}
