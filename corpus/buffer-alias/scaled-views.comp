#version 450
// options: --select buffer-alias
layout(local_size_x = 32) in;
layout(std430, binding = 0) readonly buffer Scalars { float scalars[]; };
layout(std430, binding = 0) readonly buffer Quads { vec4 quads[]; }; // expect: note[buffer-alias]
layout(std430, binding = 1) writeonly buffer Out { float results[]; };
layout(push_constant) uniform Job { uint mode; } job;

// One index serves both views, but never on the same path.
void main() {
    uint id = gl_GlobalInvocationID.x;
    float value = 0.0;
    if (job.mode == 0u)
        value = scalars[id];
    if (job.mode == 1u)
        value = quads[id].y;
    results[id] = value;
}
