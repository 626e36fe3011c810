// options: --ignore unsupported-feature
// The fence lets a work-item read back its own texel.
kernel void brighten(read_write image2d_t image, global float4 *out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(image, at, read_imagef(image, at) * 2.0f);
    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
    out[at.y * get_global_size(0) + at.x] = read_imagef(image, at);
}
