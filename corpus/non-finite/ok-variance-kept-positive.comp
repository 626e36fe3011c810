#version 450
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer In { float src[]; };
layout(binding = 1) writeonly buffer Out { float dst[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    float sum = 0.0, squares = 0.0;
    for (uint k = 0u; k < 9u; k++) {
        sum += src[id * 9u + k];
        squares += src[id * 9u + k] * src[id * 9u + k];
    }
    float mean = sum / 9.0;
    dst[id] = sqrt(max(squares / 9.0 - mean * mean, 0.0));
}
