#version 450
// The host's constant reaches the first division through a variable. The second fails for any value.
layout(local_size_x = 64) in;
layout(constant_id = 0) const uint SLICES = 0;
layout(std430, binding = 0) buffer Out { uvec2 parts[]; };

void main() {
    uint slices = SLICES, id = gl_GlobalInvocationID.x;
    parts[id].x = gl_WorkGroupID.x % slices;
    parts[id].y = SLICES / id; // expect: warning[division-by-zero] confirmed
}
