// Only the invocation that writes need pass the fence.
#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 256) in;
layout(binding = 0) coherent buffer Values { uint values[]; };
layout(binding = 1) writeonly buffer Out { uint results[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    if (gl_LocalInvocationID.x == 0u) {
        values[gl_WorkGroupID.x] = id;
        memoryBarrierBuffer();
    }
    barrier();
    results[id] = values[gl_WorkGroupID.x];
}
