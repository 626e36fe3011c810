// An image needs the qualifier too.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0, r32ui) uniform uimage1D partial;
layout(binding = 1) buffer C { uint done; uint total; };

void main() {
    uint lane = gl_LocalInvocationID.x;
    if (lane == 0u)
        imageStore(partial, int(gl_WorkGroupID.x), uvec4(gl_WorkGroupID.x));
    memoryBarrierImage();
    barrier();
    if (lane == 0u && atomicAdd(done, 1u) == gl_NumWorkGroups.x - 1u) {
        uint sum = 0u;
        for (uint i = 0u; i < gl_NumWorkGroups.x; i++)
            sum += imageLoad(partial, int(i)).x; // expect: warning[data-race] confirmed
        total = sum;
        done = 0u;
    }
}
