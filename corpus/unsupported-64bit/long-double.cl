// OpenCL C reserves this type, and no device has more of it than a double.
kernel void dim(global float *values) {
    values[get_global_id(0)] *= 0.1L; // expect: warning[unsupported-64bit] confirmed
}

kernel void square(global float *values) {
    long double value = values[get_global_id(0)];
    values[get_global_id(0)] = value * value; // expect: warning[unsupported-64bit] confirmed
}
