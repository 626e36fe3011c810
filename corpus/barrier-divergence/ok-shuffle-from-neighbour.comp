// A shuffle may name a different lane in each invocation.
#version 450
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Values { uint values[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    values[id] = subgroupShuffle(values[id], gl_SubgroupInvocationID ^ 1u);
}
