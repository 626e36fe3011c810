// What every form of `kcheck layout` says about an object.
#ifndef KCHECK_COMMANDS_LAYOUT_FACTS_H
#define KCHECK_COMMANDS_LAYOUT_FACTS_H

#include "analyzer/ir/object.h"

typedef struct {
    const char *kind;    // "buffer", "uniform" or "push_constant"
    int32_t set;         // -1 if it has none
    const char *packing; // "std430", "no layout" and so on; NULL without the source
    bool driver_chooses; // the offsets are only one of those that the API allows
} BlockFacts;

BlockFacts block_facts(const Source *source, const IrObject *object);

static inline bool is_buffer_parameter(const IrObject *object) {
    return object->parameter >= 0 && object->is_unsized && object->space != SPACE_IMAGE;
}

// What is left when all arrays are stripped.
static inline const IrLayout *layout_innermost(const IrLayout *layout) {
    while (layout->kind == LAYOUT_ARRAY)
        layout = layout->element;
    return layout;
}

#endif
