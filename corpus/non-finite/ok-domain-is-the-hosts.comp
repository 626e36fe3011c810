#version 450
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer In { float src[]; };
layout(binding = 1) writeonly buffer Out { float dst[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    dst[id] = sqrt(src[2u * id] - src[2u * id + 1u] * 3.0) + acos(src[2u * id] * 4.0);
}
