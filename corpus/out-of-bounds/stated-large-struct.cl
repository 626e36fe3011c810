// options: --global-size 64 --local-size 32 --arg trips=1 --buffer v=40:1 --buffer stop=2:64 --buffer carry=2:1 --arg view.extent=40 --arg view.step=1 --arg view.first=0
typedef struct { long extent[4]; long step[4]; long first; } View;
kernel void add_carry(global float *v, View view, global const int *stop, global const float *carry, int trips)
{
    int x = get_group_id(0) * 32 * trips + get_local_id(0);
    int limit = stop[get_group_id(0)];
    for (int k = 0; k < trips && x < limit; k++, x += 32)
        v[view.first + x] += carry[get_group_id(0)]; // expect: warning[out-of-bounds] confirmed
}
