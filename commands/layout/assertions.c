#include "commands/layout/assertions.h"

#include <inttypes.h>

bool layout_pair_is_valid(const char *pair) {
    return g_regex_match_simple("^[A-Za-z_]\\w*(=[A-Za-z_][\\w: ]*)?\\z", pair, G_REGEX_RAW, 0);
}

// The reader limits how deeply layouts nest.
static const IrLayout *find_struct(const IrLayout *layout, const char *name) {
    if (layout->kind == LAYOUT_ARRAY)
        return find_struct(layout->element, name);
    const IrLayout *found =
        layout->kind == LAYOUT_STRUCT && g_strcmp0(layout->name, name) == 0 ? layout : NULL;
    for (uint64_t i = 0; !found && layout->kind == LAYOUT_STRUCT && i < layout->count; i++)
        found = find_struct(layout->members[i].layout, name);
    return found;
}

static const IrLayout *array_of(const IrLayout *layout, const IrLayout *element) {
    if (layout->kind == LAYOUT_ARRAY)
        return layout->element == element ? layout : array_of(layout->element, element);
    const IrLayout *found = NULL;
    for (uint64_t i = 0; !found && layout->kind == LAYOUT_STRUCT && i < layout->count; i++)
        found = array_of(layout->members[i].layout, element);
    return found;
}

static void assert_members(GString *out, const char *type, const char *prefix,
                           const IrLayout *layout, uint64_t start);

// A host may spell a vector or a matrix in many ways, so only its size is held to.
static void assert_part(GString *out, const char *type, const char *path, const IrLayout *layout,
                        uint64_t start) {
    uint64_t used = ir_layout_data_size(layout);
    if (layout->kind == LAYOUT_STRUCT) {
        g_autofree char *prefix = g_strconcat(path, ".", NULL);
        assert_members(out, type, prefix, layout, start);
        return;
    }
    g_string_append_printf(out,
                           "static_assert(sizeof(((%s *)0)->%s) %s %" PRIu64 ", \"size of %s\");\n",
                           type, path, layout->kind == LAYOUT_SCALAR ? "==" : ">=", used, path);
    if (layout->kind != LAYOUT_ARRAY || layout->count < 2)
        return;
    g_autofree char *element = g_strconcat(path, "[0]", NULL);
    g_string_append_printf(
        out, "static_assert(sizeof(((%s *)0)->%s) == %" PRIu64 ", \"stride of %s\");\n", type,
        element, layout->stride, path);
    if (layout->element->kind == LAYOUT_STRUCT)
        assert_part(out, type, element, layout->element, start);
}

static bool is_unsized(const IrLayout *layout) {
    return layout->kind == LAYOUT_ARRAY && layout->count == 0;
}

static void assert_members(GString *out, const char *type, const char *prefix,
                           const IrLayout *layout, uint64_t start) {
    for (const IrMember *member = layout->members;
         member < layout->members + layout->count && !is_unsized(member->layout); member++) {
        g_autofree char *name =
            g_strcanon(g_strdup(member->name), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
        g_autofree char *path = g_strconcat(prefix, name, NULL);
        g_string_append_printf(
            out, "static_assert(offsetof(%s, %s) == %" PRIu64 ", \"offset of %s\");\n", type, path,
            start + member->offset, path);
        assert_part(out, type, path, member->layout, start + member->offset);
    }
}

bool layout_assert(const IrObject *object, const char *pair, GString *out) {
    g_auto(GStrv) names = g_strsplit(pair, "=", 2);
    const char *type = names[1] ?: names[0];
    bool is_block =
        g_strcmp0(object->block, names[0]) == 0 && object->layout->kind == LAYOUT_STRUCT;
    const IrLayout *layout = is_block ? object->layout : find_struct(object->layout, names[0]);
    if (!layout)
        return false;
    g_string_append_printf(out, "\n// %s\n", names[0]);
    assert_members(out, type, "", layout, 0);
    // A block may end sooner or later in the host. An element of an array may not.
    const IrLayout *array = array_of(object->layout, layout);
    if (array || (!is_block && !object->block))
        g_string_append_printf(out, "static_assert(sizeof(%s) == %" PRIu64 ", \"size of %s\");\n",
                               type, array ? array->stride : layout->size, names[0]);
    return true;
}
