// kcheck: launch --global-size 1 --buffer samples=512:200
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(local_size_x = 1) in;
layout(binding = 0) readonly buffer In { float samples[]; };
layout(binding = 1) writeonly buffer Out { float total; };

void main() {
    float16_t sum = 0.0hf;
    for (int k = 0; k < 512; k++)
        sum += float16_t(samples[k]); // expect: warning[non-finite] confirmed
    total = float(sum);
}
