// options: --target nvidia
#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 32) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Cell { float value; };
layout(push_constant) uniform Job { uint64_t address; };

void main() {
    Cell(address + 4ul * gl_GlobalInvocationID.x).value = 1.0;
}
