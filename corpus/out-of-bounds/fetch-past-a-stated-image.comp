// kcheck: launch --global-size 32 --image src=16x1
#version 450
layout(local_size_x = 32) in;
layout(binding = 0) uniform sampler2D src;
layout(binding = 1) writeonly buffer Out { float dst[]; };

void main() {
    dst[gl_GlobalInvocationID.x] = texelFetch(src, ivec2(gl_GlobalInvocationID.x, 0), 0).r; // expect: warning[out-of-bounds] confirmed
}
