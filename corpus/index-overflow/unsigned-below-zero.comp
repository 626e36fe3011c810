#version 450
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer In { float src[]; };
layout(binding = 1) writeonly buffer Out { float dst[]; };

void main() {
    uint left = gl_GlobalInvocationID.x - 1u; // expect: warning[index-overflow] confirmed
    dst[gl_GlobalInvocationID.x] = left < 0u ? 0.0 : src[left];
}
