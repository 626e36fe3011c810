// options: --ignore unsupported-feature
kernel void k(read_write image2d_t img, global float4 *out) {
    int2 p = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(img, p, (float4)(1.0f));
    out[p.y * get_global_size(0) + p.x] = read_imagef(img, p); // expect: warning[data-race] confirmed
}
