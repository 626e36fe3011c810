// kcheck: launch --global-size 96 --arg slice=50000000
#version 450
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer In { float src[]; };
layout(binding = 1) writeonly buffer Out { float dst[]; };
layout(push_constant) uniform Volume { uint slice; };

void main() {
    uint z = gl_GlobalInvocationID.x;
    dst[z] = src[z * slice]; // expect: warning[index-overflow] confirmed
}
