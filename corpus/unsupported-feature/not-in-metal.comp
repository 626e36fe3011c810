// options: --target apple
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Plane { float cells[]; } planes[2][2];

void main() { // expect: error[unsupported-feature]
    planes[1][0].cells[gl_GlobalInvocationID.x] = 1.0;
}
