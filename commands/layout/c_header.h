// Writes layouts as C declarations for the host, with static assertions.
#ifndef KCHECK_COMMANDS_LAYOUT_C_HEADER_H
#define KCHECK_COMMANDS_LAYOUT_C_HEADER_H

#include "analyzer/ir/object.h"

typedef struct LayoutWriter LayoutWriter;

LayoutWriter *layout_c_new(GString *out); // writes the #include lines
void layout_c_free(LayoutWriter *writer);

// Declares a struct, after the structs within it. An array of unknown length, or a struct that
// holds nothing else, gives the type of its elements. `comment` may be NULL.
void layout_c_declare(LayoutWriter *writer, const IrLayout *layout, const char *name,
                      const char *comment);

// Call it before the layouts that it has seen are freed.
void layout_c_forget_layouts(LayoutWriter *writer);

// NULL-terminated. Free the array with g_free.
const IrMember **layout_members_by_offset(const IrLayout *layout);

#endif
