// The C form of `kcheck layout`. All padding is spelt out, and assertions let the host's compiler
// check each offset and stride.
#include "commands/layout/c_header.h"

#include <inttypes.h>

typedef struct {
    const char *name;
    uint64_t alignment;
} Declared;

struct LayoutWriter {
    GString *out;
    GHashTable *structs; // each struct's layout, to its Declared
    GHashTable *bodies;  // each name in C, to the text that declared it
};

static int by_offset(const void *a, const void *b) {
    const IrMember *left = *(const IrMember *const *)a, *right = *(const IrMember *const *)b;
    if (left->offset != right->offset)
        return left->offset < right->offset ? -1 : 1;
    return left < right ? -1 : left > right;
}

const IrMember **layout_members_by_offset(const IrLayout *layout) {
    const IrMember **members = g_new0(const IrMember *, layout->count + 1);
    for (uint64_t i = 0; i < layout->count; i++)
        members[i] = &layout->members[i];
    qsort(members, layout->count, sizeof *members, by_offset);
    return members;
}

LayoutWriter *layout_c_new(GString *out) {
    g_string_append(out, "#include <assert.h>\n#include <stddef.h>\n#include <stdint.h>\n");
    LayoutWriter *writer = g_new(LayoutWriter, 1);
    *writer = (LayoutWriter){out, g_hash_table_new_full(NULL, NULL, NULL, g_free),
                             g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return writer;
}

void layout_c_free(LayoutWriter *writer) {
    g_hash_table_unref(writer->structs);
    g_hash_table_unref(writer->bodies);
    g_free(writer);
}

void layout_c_forget_layouts(LayoutWriter *writer) {
    g_hash_table_remove_all(writer->structs);
}

static char *identifier(const char *name) {
    // Words that a shader or a kernel may use as names, and a host in C or C++ may not.
    static const char *const reserved[] = {"auto",   "char",     "class",    "delete", "friend",
                                           "new",    "operator", "private",  "public", "register",
                                           "signed", "this",     "template", "NULL",   "virtual",
                                           "assert", NULL};
    char *text = g_strconcat(g_ascii_isdigit(*name) || !*name ? "member" : "", name,
                             g_strv_contains(reserved, name) ? "_" : "", NULL);
    return g_strcanon(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
}

// A half is kept as its bits, and a pointer as a device address.
static void append_scalar_type(GString *out, const IrLayout *scalar) {
    if (scalar->scalar == IR_F32 || scalar->scalar == IR_F64)
        g_string_append(out, scalar->scalar == IR_F32 ? "float" : "double");
    else
        g_string_append_printf(out, "%sint%" PRIu64 "_t",
                               scalar->is_signed && ir_type_is_integer(scalar->scalar) ? "" : "u",
                               8 * scalar->size);
}

static void declare_struct(LayoutWriter *writer, const IrLayout *layout, const char *name,
                           const char *comment);

static void append_declarator(LayoutWriter *writer, GString *out, const IrLayout *layout,
                              const char *name);

// Declares `name` as an element of `array`. A padded one becomes a struct around its `value`.
static void append_element(LayoutWriter *writer, GString *out, const IrLayout *array,
                           const char *name) {
    uint64_t used = ir_layout_data_size(array->element);
    if (array->kind == LAYOUT_VECTOR || array->stride <= used) {
        append_declarator(writer, out, array->element, name);
        return;
    }
    g_string_append(out, "struct { ");
    append_declarator(writer, out, array->element, "value");
    g_string_append_printf(out, "; uint8_t padding[%" PRIu64 "]; } %s", array->stride - used, name);
}

// Appends "float name[4][3]". The reader limits how deeply types nest.
static void append_declarator(LayoutWriter *writer, GString *out, const IrLayout *layout,
                              const char *name) {
    if (layout->kind == LAYOUT_SCALAR) {
        append_scalar_type(out, layout);
        g_string_append_printf(out, " %s", name);
    } else if (layout->kind == LAYOUT_OPAQUE) {
        g_string_append_printf(out, "uint8_t %s[%" PRIu64 "]", name, layout->size);
    } else if (layout->kind == LAYOUT_STRUCT) {
        declare_struct(writer, layout, layout->name, NULL);
        const Declared *declared = g_hash_table_lookup(writer->structs, layout);
        g_string_append_printf(out, "%s %s", declared->name, name);
    } else {
        g_autofree char *array = layout->count
                                     ? g_strdup_printf("%s[%" PRIu64 "]", name, layout->count)
                                     : g_strdup_printf("%s[]", name);
        append_element(writer, out, layout, array);
    }
}

// What C would align it to. A struct must have been declared.
static uint64_t alignment_of(const LayoutWriter *writer, const IrLayout *layout) {
    while (layout->kind == LAYOUT_ARRAY || layout->kind == LAYOUT_MATRIX ||
           layout->kind == LAYOUT_VECTOR)
        layout = layout->element;
    if (layout->kind == LAYOUT_STRUCT)
        return ((const Declared *)g_hash_table_lookup(writer->structs, layout))->alignment;
    return layout->kind == LAYOUT_SCALAR ? layout->size : 1;
}

static bool is_unsized(const IrLayout *layout) {
    return layout->kind == LAYOUT_ARRAY && layout->count == 0;
}

static void append_padding(GString *out, uint64_t from, uint64_t to) {
    if (to > from)
        g_string_append_printf(out, "    uint8_t padding_at_%" PRIu64 "[%" PRIu64 "];\n", from,
                               to - from);
}

// In `text`, '@' stands for the name. Two layouts of one struct get different names.
static const char *emit(LayoutWriter *writer, const char *wanted, GString *text,
                        const char *comment) {
    g_autofree char *stem = identifier(wanted);
    g_autofree char *name = g_strdup(stem);
    void *known_name = NULL, *known_text = NULL;
    for (unsigned copy = 2;
         g_hash_table_lookup_extended(writer->bodies, name, &known_name, &known_text); copy++) {
        if (g_str_equal(known_text, text->str))
            return known_name;
        g_free(name);
        name = g_strdup_printf("%s_%u", stem, copy);
    }
    char *kept = g_strdup(name);
    g_hash_table_insert(writer->bodies, kept, g_strdup(text->str));
    g_string_replace(text, "@", name, 0);
    g_string_append_c(writer->out, '\n');
    if (comment) {
        g_autofree char *safe =
            g_strcanon(g_strdup(comment), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS " ,()", '_');
        g_string_append_printf(writer->out, "// %s\n", safe);
    }
    g_string_append(writer->out, text->str);
    return kept;
}

static void append_assertion(GString *out, const char *expression, uint64_t value,
                             const char *what) {
    g_string_append_printf(out, "static_assert(%s == %" PRIu64 ", \"%s\");\n", expression, value,
                           what);
}

// Returns where the member ends.
static uint64_t append_member(LayoutWriter *writer, GString *text, GString *assertions,
                              const IrMember *member) {
    g_autofree char *name = identifier(member->name);
    g_string_append(text, "    ");
    append_declarator(writer, text, member->layout, name);
    g_string_append(text, ";\n");
    g_autofree char *offset = g_strdup_printf("offsetof(@, %s)", name);
    append_assertion(assertions, offset, member->offset, "offset");
    if (member->layout->kind == LAYOUT_ARRAY || member->layout->kind == LAYOUT_MATRIX) {
        g_autofree char *stride = g_strdup_printf("sizeof(((@ *)0)->%s[0])", name);
        append_assertion(assertions, stride, member->layout->stride, "stride");
    }
    return member->offset + ir_layout_data_size(member->layout);
}

static void declare_struct(LayoutWriter *writer, const IrLayout *layout, const char *name,
                           const char *comment) {
    if (!comment && g_hash_table_contains(writer->structs, layout))
        return;
    g_autoptr(GString) text = g_string_new("typedef struct {\n");
    g_autoptr(GString) assertions = g_string_new(NULL);
    g_autofree const IrMember **members = layout_members_by_offset(layout);
    uint64_t end = 0, alignment = 1;
    bool is_open = false, is_packed = false;
    for (const IrMember **member = members; *member && !is_open; member++) {
        is_open = is_unsized((*member)->layout);
        // C has neither empty members nor overlapping ones; their bytes are padding here.
        if ((*member)->offset < end || ((*member)->layout->size == 0 && !is_open))
            continue;
        append_padding(text, end, (*member)->offset);
        end = append_member(writer, text, assertions, *member);
        alignment = MAX(alignment, alignment_of(writer, (*member)->layout));
        is_packed |= (*member)->offset % alignment_of(writer, (*member)->layout) != 0;
    }
    if (!is_open) {
        append_padding(text, end, MAX(layout->size, 1));
        append_assertion(assertions, "sizeof(@)", MAX(layout->size, 1), "size");
        is_packed |= layout->size % alignment != 0;
    }
    g_string_append(text, "} @;\n");
    if (is_packed)
        g_string_append(g_string_prepend(text, "#pragma pack(push, 1)\n"), "#pragma pack(pop)\n");
    g_string_append(text, assertions->str);
    Declared declared = {emit(writer, name, text, comment), is_packed ? 1 : alignment};
    g_hash_table_insert(writer->structs, (void *)layout, g_memdup2(&declared, sizeof declared));
}

void layout_c_declare(LayoutWriter *writer, const IrLayout *layout, const char *name,
                      const char *comment) {
    if (layout->kind == LAYOUT_STRUCT && layout->count == 1 && layout->members[0].offset == 0 &&
        is_unsized(layout->members[0].layout))
        layout = layout->members[0].layout;
    if (layout->kind == LAYOUT_STRUCT) {
        declare_struct(writer, layout, name, comment);
    } else if (layout->stride > 0) {
        g_autoptr(GString) text = g_string_new("typedef ");
        append_element(writer, text, layout, "@");
        g_string_append(text, ";\n");
        append_assertion(text, "sizeof(@)", layout->stride, "stride");
        g_autofree char *element = g_strconcat(name, "_element", NULL);
        emit(writer, element, text, comment);
    }
}
