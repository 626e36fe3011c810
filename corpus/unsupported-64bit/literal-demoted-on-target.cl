// options: --target apple
// The first kernel builds there, with a float in the literal's place. The second does not.
kernel void dim(global float *values) {
    values[get_global_id(0)] *= 0.9; // expect: warning[unsupported-64bit] confirmed
}

kernel void to_radians(global float *turns) {
    turns[get_global_id(0)] *= 2.0 * M_PI; // expect: error[unsupported-64bit] confirmed
}
