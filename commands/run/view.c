#include "commands/run/view.h"

#include "analyzer/inputs/place.h"
#include "analyzer/inputs/refuse.h"
#include "analyzer/inputs/scalars.h"

bool object_has_result(const IrObject *object) {
    return object_kind(object) & (KIND_BUFFER | KIND_IMAGE);
}

static bool refuse_name(const IrKernel *kernel, const char *option, const char *name,
                        GError **error) {
    g_autoptr(GString) known = g_string_new(NULL);
    for (IrObjectId other = 1; other < kernel->object_count; other++)
        if (object_has_result(&kernel->objects[other]))
            g_string_append_printf(known, "%s%s", known->len ? ", " : "; it has ",
                                   kernel->objects[other].name);
    return INPUT_ERROR(error, "%s: '%s' has no buffer or image named '%s'%s", option, kernel->name,
                       name, known->str);
}

static const IrLayout *keep_layout(Arena *arena, IrLayout layout) {
    return arena_keep(arena, g_memdup2(&layout, sizeof layout));
}

// "float", or "uchar4". As in OpenCL, three lanes take the room of four.
static const IrLayout *element_named(Arena *arena, const char *type) {
    size_t length = strcspn(type, G_CSET_DIGITS);
    g_autofree char *name = g_strndup(type, length);
    const IrLayout *scalar = scalar_layout_named(name);
    guint64 lanes = 0;
    if (!scalar || !type[length])
        return scalar;
    if (!g_ascii_string_to_unsigned(type + length, 10, 2, IR_MAX_LANES, &lanes, NULL))
        return NULL;
    return keep_layout(arena, (IrLayout){.kind = LAYOUT_VECTOR,
                                         .name = ARENA_PRINTF(arena, "%s", type),
                                         .size = scalar->size * (lanes == 3 ? 4 : lanes),
                                         .scalar = scalar->scalar,
                                         .element = scalar,
                                         .count = lanes,
                                         .stride = scalar->size});
}

bool view_find(const IrKernel *kernel, const char *option, const char *text, View *view,
               GError **error) {
    g_auto(GStrv) parts = g_strsplit(*text ? text : ":", ":", 2);
    IrObjectId id = object_find(kernel, parts[0], KIND_BUFFER | KIND_IMAGE);
    if (!id)
        return refuse_name(kernel, option, parts[0], error);
    *view = (View){id, &kernel->objects[id]};
    if (!parts[1])
        return true;
    const IrLayout *element = element_named(kernel->arena, parts[1]);
    if (view->object->space == SPACE_IMAGE)
        return INPUT_ERROR(error, "%s %s: an image has the type of its format", option, text);
    if (!element)
        return INPUT_ERROR(error, "%s %s: expected a type such as float, uint or uchar4", option,
                           text);
    IrObject *typed = arena_keep(kernel->arena, g_memdup2(view->object, sizeof *typed));
    typed->name = ARENA_PRINTF(kernel->arena, "%s", parts[0]);
    typed->block = NULL;
    typed->layout = keep_layout(kernel->arena, (IrLayout){.kind = LAYOUT_ARRAY,
                                                          .name = element->name,
                                                          .element = element,
                                                          .stride = element->size,
                                                          .size = typed->layout->size});
    view->object = typed;
    return true;
}
