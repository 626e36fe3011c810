#version 450
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer In { float src[]; };
layout(binding = 1) writeonly buffer Out { float dst[]; };
layout(push_constant) uniform Row { uint width; };

void main() {
    uint x = gl_GlobalInvocationID.x, left = x - 1u;
    if (x < width)
        dst[x] = left >= 0u && left < width ? src[left] : 0.0;
}
