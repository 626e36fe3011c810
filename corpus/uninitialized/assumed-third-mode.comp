// options: --assume 'settings.curve >= 2'
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Tones { float tones[]; };
layout(binding = 1) uniform Settings { uint count; int curve; } settings;

void main() {
    uint id = gl_GlobalInvocationID.x;
    if (id >= settings.count) return;
    float shaped;
    if (settings.curve == 0) shaped = sqrt(tones[id]);
    else if (settings.curve == 1) shaped = tones[id] * tones[id];
    tones[id] = shaped; // expect: warning[uninitialized] confirmed
}
