// Any bytes are a valid raw file, so one that looks like another format gets a hint, not an error.
#include "commands/run/hints.h"
#include "analyzer/inputs/npy.h"
#include "analyzer/inputs/place.h"
#include "base/bytes.h"

enum {
    SNIFFED_BYTES = 4096,
};

static bool is_text_with_numbers(const GString *start) {
    bool has_digit = false;
    for (size_t i = byte_order_mark_size(start->str, start->len); i < start->len; i++) {
        if (!g_ascii_isgraph(start->str[i]) && !g_ascii_isspace(start->str[i]))
            return false;
        has_digit |= g_ascii_isdigit(start->str[i]);
    }
    return has_digit;
}

// A buffer of bytes may well be meant to hold text or an archive.
static const char *other_format(const GString *start, bool holds_bytes) {
    if (npy_has_magic(start->str, start->len))
        return "a NumPy array; it is decoded only if its name ends in .npy";
    if (!holds_bytes && g_str_has_prefix(start->str, "PK\x03\x04"))
        return "a zip archive, such as .npz or .xlsx; save the one array with numpy.save()";
    if (!holds_bytes && is_text_with_numbers(start))
        return "text; give the values as NAME=COUNT:1,2,3, or save them with numpy.save()";
    return NULL;
}

static void doubt_file(const IrKernel *kernel, const LaunchFact *fact, GPtrArray *hints) {
    const char *at_sign = strchr(fact->value, '@');
    g_autofree char *name = g_strndup(fact->value, strcspn(fact->value, "="));
    IrObjectId id = object_find(kernel, name, KIND_BUFFER | KIND_IMAGE);
    g_autoptr(GString) start = g_string_new(NULL);
    if (!at_sign || !id || npy_is_path(at_sign + 1) ||
        read_file_up_to(at_sign + 1, SNIFFED_BYTES, start) != 0)
        return;
    const IrObject *object = &kernel->objects[id];
    const char *format =
        other_format(start, object->space != SPACE_IMAGE && object_elements(object).stride == 1);
    if (format)
        g_ptr_array_add(hints, g_strdup_printf("'%s' was read as raw bytes, but looks like %s",
                                               at_sign + 1, format));
}

void hints_for_files(const IrKernel *kernel, const LaunchFact *facts, size_t count,
                     GPtrArray *hints) {
    for (const LaunchFact *fact = facts; fact < facts + count; fact++) {
        bool fills = g_str_equal(fact->option, "buffer") || g_str_equal(fact->option, "image");
        if (fills && (!fact->kernel || g_str_equal(fact->kernel, kernel->name)))
            doubt_file(kernel, fact, hints);
    }
}
