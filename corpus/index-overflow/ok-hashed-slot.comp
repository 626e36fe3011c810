// kcheck: launch --global-size 1024
#version 450
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer In { float src[]; };
layout(binding = 1) writeonly buffer Out { float dst[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    dst[id] = src[(id * 2654435761u) >> 24];
}
