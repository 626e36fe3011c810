#version 450
// max does not help: the subtraction has already wrapped.
layout(local_size_x = 64) in;
layout(std430, binding = 0) buffer Values { float values[]; };
shared float line[64];

void main() {
    uint me = gl_LocalInvocationID.x;
    line[me] = values[gl_GlobalInvocationID.x];
    barrier();
    values[gl_GlobalInvocationID.x] -= line[max(me - 1u, 0u)]; // expect: warning[index-overflow] confirmed
}
