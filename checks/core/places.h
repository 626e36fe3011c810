// Positions for findings about a declaration, where there is no instruction to point at.
#ifndef KCHECK_CHECKS_CORE_PLACES_H
#define KCHECK_CHECKS_CORE_PLACES_H

#include "checks/core/check.h"

// A block that the user wrote, unlike those that glslang makes of loose uniforms and counters.
static inline bool is_declared_block(const IrObject *object) {
    return object->block && !g_str_has_prefix(object->block, "gl_");
}

// Each falls back to the kernel's own position.
Position place_of_function(const CheckContext *context, const IrFunction *function);
Position place_of_kernel(const CheckContext *context);
Position place_of_object(const CheckContext *context, IrObjectId object);
Position place_of_member(const CheckContext *context, IrObjectId block, const char *member);

// The first match of the regular expression in a file, from `line` on and outside // comments.
// Line 0 if there is none.
Position place_of_pattern(const Source *source, const char *file, uint32_t line,
                          const char *pattern);

#endif
