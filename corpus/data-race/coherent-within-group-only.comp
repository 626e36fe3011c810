// The data are coherent within a group, but go to another.
#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 64) in;
layout(binding = 0) workgroupcoherent buffer P { uint partial[]; };
layout(binding = 1) buffer C { uint done; uint total; };

void main() {
    uint lane = gl_LocalInvocationID.x;
    if (lane == 0u)
        partial[gl_WorkGroupID.x] = gl_WorkGroupID.x;
    barrier();
    if (lane == 0u && atomicAdd(done, 1u, gl_ScopeDevice, gl_StorageSemanticsBuffer,
                                gl_SemanticsAcquireRelease) == gl_NumWorkGroups.x - 1u) {
        uint sum = 0u;
        for (uint i = 0u; i < gl_NumWorkGroups.x; i++)
            sum += partial[i]; // expect: warning[data-race] confirmed
        total = sum;
        done = 0u;
    }
}
