// A broadcast has one source for the whole subgroup.
#version 450
#extension GL_ARB_shader_ballot : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Values { uint values[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    values[id] = readInvocationARB(values[id], gl_SubGroupInvocationARB ^ 1u); // expect: warning[barrier-divergence] confirmed
}
