#version 450
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer Points { vec2 points[]; };
layout(binding = 1) writeonly buffer Curve { vec2 curve[]; };

void powers(float t, out float power[4]) {
    float product = 1.0;
    for (int k = 0; k < 4; k++) {
        power[k] = product;
        product *= t;
    }
}

void main() {
    uint id = gl_GlobalInvocationID.x;
    float power[4];
    powers(float(id) / 32.0, power);
    vec2 sum = vec2(0.0);
    for (int k = 0; k < 4; k++)
        sum.x += power[k] * points[k].x;
    curve[id] = sum;
}
