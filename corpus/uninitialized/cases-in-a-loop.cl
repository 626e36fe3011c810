// Each turn sets the step under the cases that the host passes. The sum is unset whatever they are.
__kernel void walk(__global const int *moves, __global float *steps, __global float *sums) {
    int id = get_global_id(0);
    float step, sum;
    for (int turn = 0; turn < 4; turn++) {
        switch (moves[id * 4 + turn]) {
        case 0: step = 1.0f; sum += 1.0f; break;
        case 1: step = -1.0f; sum += 2.0f; break;
        }
        steps[id * 4 + turn] = step;
    }
    sums[id] = sum; // expect: warning[uninitialized] confirmed
}
