#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 64) in;
layout(buffer_reference) readonly buffer Weights { float16_t weight[]; };
layout(push_constant) uniform Job { Weights weights; };
layout(binding = 0) buffer Data { int total; int8_t data[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    atomicAdd(total, int(weights.weight[i] * float16_t(data[i])));
}
