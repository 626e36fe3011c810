// Each barrier waits only for the lanes of its own arm.
#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 256) in;
layout(binding = 0) coherent buffer Values { uint values[]; };
layout(binding = 1) writeonly buffer Out { uint results[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    if (id % 2u == 0u) {
        values[id] = id;
        subgroupBarrier();
    } else {
        subgroupBarrier();
        results[id] = values[id - 1u]; // expect: warning[data-race] confirmed
    }
}
