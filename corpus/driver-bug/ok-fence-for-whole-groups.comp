// options: --target apple
#version 450
layout(local_size_x = 32) in;
layout(binding = 0) buffer Values { float values[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    if (gl_WorkGroupID.x == 0u) {
        values[id] = 1.0;
        memoryBarrierBuffer();
    }
}
