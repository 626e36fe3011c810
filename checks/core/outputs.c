// Reads what two runs left in an object, scalar by scalar of its layout.
#include "checks/core/outputs.h"

#include <inttypes.h>

enum {
    MAX_COMPARED_BYTES = 4 << 20,
    CHANNEL_TYPE_FLOAT = 0x10DE, // CL_FLOAT
};

bool output_is_visible(const IrObject *object) {
    return object->space == SPACE_GLOBAL || object->space == SPACE_IMAGE;
}

OutputWalk output_walk(const IrKernel *kernel, const Launch *launch, const Run *first,
                       const Run *second, IrObjectId object, Extent extent) {
    return (OutputWalk){.kernel = kernel,
                        .launch = launch,
                        .runs = {first, second},
                        .object = object,
                        .next = extent.low,
                        .end = MIN(extent.high, extent.low + MAX_COMPARED_BYTES)};
}

// False if no scalar starts at the walk's offset.
static bool find_type(OutputWalk *walk) {
    const IrObject *object = &walk->kernel->objects[walk->object];
    if (object->space == SPACE_IMAGE) {
        bool holds_floats = walk->launch->objects[object->storage].image.type == CHANNEL_TYPE_FLOAT;
        walk->type = holds_floats ? IR_F32 : IR_I8;
        return true;
    }
    uint64_t start = 0;
    const IrLayout *scalar = ir_layout_scalar_at(object->layout, walk->offset, &start);
    if (!scalar || start != walk->offset)
        return false;
    walk->type = scalar->scalar;
    walk->is_signed = scalar->is_signed;
    return ir_type_size(walk->type) > 0;
}

bool output_next(OutputWalk *walk) {
    for (walk->offset = walk->next; walk->offset < walk->end; walk->offset++) {
        // Where neither run went they agree, and rows may lie far apart.
        uint64_t touched = run_next_touched(walk->runs[0], walk->object, walk->offset, walk->end);
        walk->offset = run_next_touched(walk->runs[1], walk->object, walk->offset, touched);
        if (walk->offset == walk->end || !find_type(walk))
            continue;
        unsigned size = ir_type_size(walk->type);
        for (unsigned i = 0; i < G_N_ELEMENTS(walk->runs); i++) {
            walk->bits[i] = 0;
            run_read(walk->runs[i], walk->object, walk->offset, (uint8_t *)&walk->bits[i], size);
        }
        walk->next = walk->offset + size;
        return true;
    }
    return false;
}

char *output_place_text(const OutputWalk *walk) {
    const IrObject *object = &walk->kernel->objects[walk->object];
    if (object->space == SPACE_IMAGE)
        return g_strdup_printf("%s, at byte %" PRIu64, object->name, walk->offset);
    return ir_object_path(object, (int64_t)walk->offset, ir_type_size(walk->type));
}
