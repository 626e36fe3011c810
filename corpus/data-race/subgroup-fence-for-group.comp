// The fence reaches one subgroup, and the reader is in another.
#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 256) in;
layout(binding = 0) coherent buffer Values { uint values[]; };
layout(binding = 1) writeonly buffer Out { uint results[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    values[id] = id;
    subgroupMemoryBarrierBuffer();
    barrier();
    results[id] = values[id ^ 255u]; // expect: warning[data-race] confirmed
}
