// A write that only has to follow a read needs no fence.
#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 256) in;
layout(binding = 0) coherent buffer Values { uint values[]; };
layout(binding = 1) writeonly buffer Out { uint results[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint mirrored = values[id ^ 255u];
    barrier();
    values[id] = mirrored;
    results[id] = mirrored;
}
