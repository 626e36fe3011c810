// In GLSL, an invocation sees its own writes to an image.
#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba32f) uniform image2D picture;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    imageStore(picture, at, vec4(0.5));
    imageStore(picture, at, imageLoad(picture, at) * 2.0);
}
