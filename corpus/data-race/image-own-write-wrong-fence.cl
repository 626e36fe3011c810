// options: --ignore unsupported-feature
// A fence for buffers does nothing for an image.
kernel void brighten(read_write image2d_t image) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    for (int pass = 0; pass < 2; pass++) {
        float4 texel = read_imagef(image, at); // expect: warning[data-race] confirmed
        write_imagef(image, at, texel * 2.0f);
        mem_fence(CLK_GLOBAL_MEM_FENCE);
    }
}
