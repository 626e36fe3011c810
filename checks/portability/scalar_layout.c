// The rules are those of "Offset and Stride Assignment" in the Vulkan specification, with the
// relaxed block layout of Vulkan 1.1. A `scalar` block that happens to meet them needs nothing.
#include "checks/portability/scalar_layout.h"

#include "base/bytes.h"

enum {
    STRADDLE_BOUNDARY = 16,
};

typedef struct {
    GHashTable *alignments; // of the layouts met so far; types are shared, so each is judged once
    GPtrArray *blocks;      // those to judge, with the buffers that they refer to
    bool is_broken;
} Walk;

static bool straddles(const IrLayout *vector, uint64_t offset) {
    uint64_t size = ir_layout_data_size(vector);
    if (size > STRADDLE_BOUNDARY)
        return offset % STRADDLE_BOUNDARY != 0;
    return offset / STRADDLE_BOUNDARY != (offset + size - 1) / STRADDLE_BOUNDARY;
}

static uint32_t base_alignment(Walk *walk, const IrLayout *layout);

static uint32_t struct_alignment(Walk *walk, const IrLayout *layout) {
    uint32_t largest = 1;
    for (uint64_t i = 0; i < layout->count; i++) {
        const IrMember *member = &layout->members[i];
        uint32_t alignment = base_alignment(walk, member->layout);
        largest = MAX(largest, alignment);
        if (member->layout->kind == LAYOUT_VECTOR) {
            walk->is_broken |= straddles(member->layout, member->offset);
            continue;
        }
        // Nothing may lie in the padding that ends a struct, an array or a matrix.
        uint64_t end = round_up(member->offset + member->layout->size, alignment);
        uint64_t next = i + 1 < layout->count ? member[1].offset : end;
        walk->is_broken |= member->offset % alignment != 0 || (next > member->offset && next < end);
    }
    return largest;
}

static uint32_t base_alignment(Walk *walk, const IrLayout *layout) {
    uint32_t alignment = GPOINTER_TO_UINT(g_hash_table_lookup(walk->alignments, layout));
    if (alignment)
        return alignment;
    if (layout->kind == LAYOUT_STRUCT) {
        alignment = struct_alignment(walk, layout);
    } else if (layout->kind == LAYOUT_VECTOR) {
        alignment = (layout->count == 2 ? 2 : 4) * base_alignment(walk, layout->element);
    } else if (layout->kind == LAYOUT_ARRAY || layout->kind == LAYOUT_MATRIX) {
        alignment = base_alignment(walk, layout->element);
        walk->is_broken |= layout->stride % alignment != 0;
    } else {
        alignment = (uint32_t)MAX(layout->size, 1);
        if (layout->element)
            g_ptr_array_add(walk->blocks, (void *)layout->element);
    }
    g_hash_table_insert(walk->alignments, (void *)layout, GUINT_TO_POINTER(alignment));
    return alignment;
}

IrObjectId block_needing_scalar_layout(const IrKernel *kernel) {
    g_autoptr(GHashTable) alignments = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) blocks = g_ptr_array_new();
    Walk walk = {alignments, blocks, false};
    for (IrObjectId id = 1; id < kernel->object_count; id++) {
        const IrObject *object = &kernel->objects[id];
        if (object->block && object->is_used)
            g_ptr_array_add(blocks, (void *)object->layout);
        while (blocks->len > 0)
            base_alignment(&walk, g_ptr_array_steal_index(blocks, blocks->len - 1));
        if (walk.is_broken)
            return id;
    }
    return 0;
}
