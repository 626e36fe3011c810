// Reads versions 1 to 3 of NumPy's .npy format, and writes version 1.
#include "analyzer/inputs/npy.h"
#include "analyzer/inputs/scalars.h"
#include "base/error.h"

#include <inttypes.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";

enum {
    VERSION_AT = 6,
    LENGTH_AT = 8,
    HEADER_ALIGNMENT = 64,
};

bool npy_is_path(const char *path) {
    size_t length = strlen(path);
    return length >= 4 && g_ascii_strcasecmp(path + length - 4, ".npy") == 0;
}

bool npy_has_magic(const void *bytes, size_t size) {
    return size >= strlen(magic) && memcmp(bytes, magic, strlen(magic)) == 0;
}

static char type_letter(const IrLayout *scalar) {
    if (ir_type_is_float(scalar->scalar))
        return 'f';
    return scalar->is_signed ? 'i' : 'u';
}

// `descriptor` is such as "'<f4'".
static const IrLayout *scalar_of(const char *descriptor) {
    if (strlen(descriptor) < 5 || !strchr("<|=", descriptor[1]) || descriptor[4] != descriptor[0])
        return NULL;
    for (IrType type = IR_I8; type <= IR_F64; type++) {
        const IrLayout *scalar = scalar_layout(type, descriptor[2] == 'i');
        int letter = descriptor[2] == 'b' ? 'u' : descriptor[2];
        if (type_letter(scalar) == letter && (int)scalar->size == descriptor[3] - '0')
            return scalar;
    }
    return NULL;
}

// Skips one character, or a whole string.
static const char *skip_token(const char *at) {
    char quote = *at++;
    if (quote != '\'' && quote != '"')
        return at;
    while (*at && *at != quote)
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return *at ? at + 1 : at;
}

// Only a key is followed by a colon. The same word may be the name of a record's field.
static const char *value_of(const char *header, const char *key) {
    for (const char *at = header; *at; at = skip_token(at)) {
        const char *end = skip_token(at);
        const char *colon = end + strspn(end, " ");
        if (*colon == ':' && (size_t)(end - at) == strlen(key) + 2 && g_str_has_prefix(at + 1, key))
            return colon + 1 + strspn(colon + 1, " ");
    }
    return "";
}

// A field's type follows its name and a comma.
static bool has_foreign_field(const char *descriptor) {
    for (const char *at = descriptor; *at; at = skip_token(at)) {
        const char *type = *at == ',' ? at + 1 + strspn(at + 1, " ") : "";
        if (*type && strchr("'\"", *type) && (type[1] == '>' || g_str_has_prefix(type + 1, "|O")))
            return true;
    }
    return false;
}

static bool parse_shape(const char *text, NpyArray *array, guint64 *count) {
    if (text[0] != '(')
        return false;
    for (text++; g_ascii_isdigit(*text); text += strspn(text, "L, ")) {
        char *end = NULL;
        array->row = g_ascii_strtoull(text, &end, 10);
        array->dimensions++;
        text = end;
        if (!g_uint64_checked_mul(count, *count, array->row))
            return false;
    }
    return text[0] == ')';
}

// What is wrong with the header, or NULL.
static const char *parse_header(const char *header, uint64_t data_size, NpyArray *array) {
    const char *descriptor = value_of(header, "descr");
    bool is_record = descriptor[0] == '[';
    guint64 count = 1;
    *array = (NpyArray){.scalar = scalar_of(descriptor), .row = 1};
    if (!parse_shape(value_of(header, "shape"), array, &count))
        return "has no valid shape";
    if (is_record ? has_foreign_field(descriptor) : array->scalar == NULL)
        return "does not hold little-endian integers or floats of up to 64 bits";
    if (array->dimensions > 1 && g_str_has_prefix(value_of(header, "fortran_order"), "True"))
        return "is in Fortran order; save it through numpy.ascontiguousarray()";
    uint64_t each = is_record ? data_size / MAX(count, 1) : array->scalar->size;
    if (!g_uint64_checked_mul(&count, count, each) || count != data_size)
        return "is cut off, or longer than its shape says";
    return NULL;
}

static GBytes *refuse(const char *why, GError **error) {
    g_set_error(error, ERROR_DOMAIN, ERROR_INPUT, "the .npy file %s", why);
    return NULL;
}

GBytes *npy_parse(GBytes *file, NpyArray *array, GError **error) {
    gsize size = 0;
    const uint8_t *bytes = g_bytes_get_data(file, &size);
    if (size < LENGTH_AT + sizeof(uint32_t) || !npy_has_magic(bytes, size))
        return refuse("does not start with NumPy's header", error);
    if (bytes[VERSION_AT] < 1 || bytes[VERSION_AT] > 3)
        return refuse("is not of version 1, 2 or 3", error);
    IrType length_type = bytes[VERSION_AT] == 1 ? IR_I16 : IR_I32;
    uint64_t start = LENGTH_AT + ir_type_size(length_type);
    uint64_t end = start + scalar_load(length_type, bytes + LENGTH_AT);
    if (end > size)
        return refuse("is cut off", error);
    g_autofree char *header = g_strndup((const char *)bytes + start, end - start);
    const char *fault = parse_header(header, size - end, array);
    return fault ? refuse(fault, error) : g_bytes_new_from_bytes(file, end, size - end);
}

void npy_append_header(GString *out, const IrLayout *scalar, const uint64_t *shape,
                       unsigned dimensions) {
    g_autoptr(GString) header = g_string_new(NULL);
    g_string_printf(header, "{'descr': '%c%c%u', 'fortran_order': False, 'shape': (",
                    scalar->size == 1 ? '|' : '<', type_letter(scalar), (unsigned)scalar->size);
    for (unsigned i = 0; i < dimensions; i++)
        g_string_append_printf(header, "%" PRIu64 ",", shape[i]);
    g_string_append(header, ")}");
    while ((LENGTH_AT + sizeof(uint16_t) + header->len + 1) % HEADER_ALIGNMENT != 0)
        g_string_append_c(header, ' ');
    const char version_and_length[] = {1, 0, (char)(header->len + 1),
                                       (char)((header->len + 1) >> 8)};
    g_string_append(out, magic);
    g_string_append_len(out, version_and_length, sizeof version_and_length);
    g_string_append_printf(out, "%s\n", header->str);
}
