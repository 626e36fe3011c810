#version 450
// The default of 0 only stands in for the host's value.
layout(local_size_x = 64) in;
layout(constant_id = 0) const uint SLICES = 0;
layout(std430, binding = 0) buffer Out { uint slice[]; };

void main() {
    slice[gl_GlobalInvocationID.x] = gl_WorkGroupID.x % SLICES;
}
