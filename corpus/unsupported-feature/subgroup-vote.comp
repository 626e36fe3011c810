#version 450
// options: --target vulkan-minimum
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (subgroupAll(data[i] == 0u)) // expect: error[unsupported-feature]
        return;
    data[i] *= 2u;
}
