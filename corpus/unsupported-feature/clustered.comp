#version 450
// options: --target vulkan-minimum
#extension GL_KHR_shader_subgroup_clustered : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    data[i] = subgroupClusteredAdd(data[i], 4); // expect: error[unsupported-feature]
}
