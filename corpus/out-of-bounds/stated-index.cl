// options: --global-size 1 --buffer idx=1:99 --buffer out=4
kernel void k(global int *out, global const int *idx, global const int *in) {
  int i = get_global_id(0);
  out[idx[i]] = in[i]; // expect: warning[out-of-bounds] confirmed
}
