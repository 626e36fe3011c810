// A wide fence passes on what the group's own fence and barrier had gathered.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer P { uint partial[]; };
layout(binding = 1) buffer C { uint done; uint total; };

void main() {
    uint lane = gl_LocalInvocationID.x;
    if (lane == 5u)
        partial[gl_WorkGroupID.x] = gl_WorkGroupID.x;
    groupMemoryBarrier();
    barrier();
    if (lane == 0u)
        memoryBarrierBuffer();
    if (lane == 0u && atomicAdd(done, 1u) == gl_NumWorkGroups.x - 1u) {
        uint sum = 0u;
        for (uint i = 0u; i < gl_NumWorkGroups.x; i++)
            sum += partial[i];
        total = sum;
        done = 0u;
    }
}
