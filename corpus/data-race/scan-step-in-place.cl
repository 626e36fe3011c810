// options: --assume "reach > 0 && count > 2 * reach"
// Each step of this scan but the last needs a second buffer.
__kernel void scan_step(__global int *sums, int reach, int count)
{
    int i = get_global_id(0);
    if (i < count && i >= reach)
        sums[i] += sums[i - reach]; // expect: warning[data-race] confirmed
}
