// The ticket is relaxed, and no fence acquires after it.
#version 450
#extension GL_KHR_memory_scope_semantics : require
#define DRAW(n) atomicAdd(n, 1u, gl_ScopeDevice, 0, 0)
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer P { uint partial[]; };
layout(binding = 1) buffer C { uint done; uint total; };

void main() {
    uint lane = gl_LocalInvocationID.x;
    if (lane == 0u)
        partial[gl_WorkGroupID.x] = gl_WorkGroupID.x;
    memoryBarrierBuffer();
    barrier();
    if (lane == 0u && DRAW(done) == gl_NumWorkGroups.x - 1u) {
        uint sum = 0u;
        for (uint i = 0u; i < gl_NumWorkGroups.x; i++)
            sum += partial[i]; // expect: warning[data-race] confirmed
        total = sum;
        done = 0u;
    }
}
