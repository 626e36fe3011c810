#version 450
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer In { float src[]; };
layout(binding = 1) writeonly buffer Out { float dst[]; };

void main() {
    int left = int(gl_GlobalInvocationID.x) - 1;
    dst[gl_GlobalInvocationID.x] = src[max(left, 0)];
}
