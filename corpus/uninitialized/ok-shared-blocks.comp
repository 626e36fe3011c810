#version 450
// options: --target nvidia
#extension GL_EXT_shared_memory_block : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer B { float o[]; };
shared U { uint u[3072]; };
shared F { float f[3072]; };
void main() {
    uint l = gl_LocalInvocationID.x;
    u[l] = floatBitsToUint(1.0);
    barrier();
    o[gl_GlobalInvocationID.x] = f[63u - l];
}
