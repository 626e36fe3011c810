// kcheck: launch --global-size 32 --buffer values=32:14
#version 450
layout(local_size_x = 32) in;
layout(binding = 0) buffer Values { float values[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    values[id] = tanh(0.04 * values[id] * values[id] * values[id]); // expect: warning[driver-bug] confirmed
}
