// Gives a kernel the arguments of a .sim file, and prints the ones marked `dump` afterwards.
#include "commands/run/sim.h"
#include "analyzer/inputs/place.h"
#include "analyzer/inputs/refuse.h"
#include "analyzer/inputs/scalars.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

// A range or a dump is held in memory whole.
#define MAX_EXPANDED_BYTES (UINT64_C(1) << 28)

static IrObjectId parameter_object(const IrKernel *kernel, guint index) {
    for (IrObjectId id = 1; id < kernel->object_count; id++)
        if (kernel->objects[id].from_host && kernel->objects[id].parameter == (int32_t)index)
            return id;
    return 0;
}

static const IrLayout *type_of(const SimArgument *argument, const IrObject *object) {
    const IrLayout *scalar =
        argument->scalar ? argument->scalar : layout_sole_scalar(object->layout);
    return scalar ? scalar : scalar_layout(IR_I8, false);
}

static bool parse_value(const SimArgument *argument, const IrLayout *scalar, const char *text,
                        uint64_t *bits, GError **error) {
    const char *digits = text + (text[0] == '-');
    if (!argument->hex || ir_type_is_float(scalar->scalar) || !g_ascii_strncasecmp(digits, "0x", 2))
        return scalar_parse(scalar, text, bits, error);
    g_autofree char *prefixed = g_strconcat(digits == text ? "0x" : "-0x", digits, NULL);
    return scalar_parse(scalar, prefixed, bits, error);
}

static GBytes *parse_values(const SimArgument *argument, const IrLayout *scalar,
                            const char *const *texts, guint count, GError **error) {
    uint8_t *bytes = g_malloc_n(count, scalar->size);
    g_autoptr(GBytes) content = g_bytes_new_take(bytes, count * scalar->size);
    for (guint i = 0; i < count; i++) {
        uint64_t bits = 0;
        if (!parse_value(argument, scalar, texts[i], &bits, error))
            return NULL;
        scalar_store(scalar->scalar, bits, bytes + i * scalar->size);
    }
    return g_steal_pointer(&content);
}

static double number_of(const IrLayout *scalar, uint64_t bits, bool is_signed) {
    if (ir_type_is_float(scalar->scalar))
        return ir_float_value(scalar->scalar, bits);
    return is_signed ? (double)ir_signed(scalar->scalar, bits) : (double)bits;
}

typedef struct {
    uint64_t start, step, last;
} Range;

static bool parse_range(const SimArgument *argument, const IrLayout *scalar, Range *range,
                        GError **error) {
    g_auto(GStrv) parts = g_strsplit(argument->range, ":", -1);
    if (g_strv_length(parts) != 3)
        return INPUT_ERROR(error, "expected range=START:STEP:END");
    if (!parse_value(argument, scalar, parts[0], &range->start, error) ||
        !parse_value(argument, scalar, parts[1], &range->step, error) ||
        !parse_value(argument, scalar, parts[2], &range->last, error))
        return false;
    double span = number_of(scalar, range->last, scalar->is_signed) -
                  number_of(scalar, range->start, scalar->is_signed);
    double steps = span / number_of(scalar, range->step, parts[1][0] == '-');
    uint64_t count = argument->size / scalar->size;
    if (round(steps) + 1 != (double)count)
        return INPUT_ERROR(error, "the range does not give the %" PRIu64 " values of its size",
                           count);
    return true;
}

// Floats add up in their own precision, as they do in Oclgrind.
static GBytes *expand_range(const SimArgument *argument, const IrLayout *scalar, GError **error) {
    Range range = {0};
    if (!parse_range(argument, scalar, &range, error))
        return NULL;
    IrType type = scalar->scalar;
    uint8_t *bytes = g_malloc(argument->size);
    uint64_t bits = range.start;
    for (uint64_t at = 0; at < argument->size; at += scalar->size) {
        scalar_store(type, bits, bytes + at);
        if (ir_type_is_float(type))
            bits =
                ir_float_bits(type, ir_float_value(type, bits) + ir_float_value(type, range.step));
        else
            bits += range.step;
    }
    return g_bytes_new_take(bytes, argument->size);
}

static GBytes *content_of(const SimFile *sim, const SimArgument *argument, const IrLayout *scalar,
                          GError **error) {
    if (argument->range && !argument->fill)
        return expand_range(argument, scalar, error);
    if (argument->value_count > 0)
        return parse_values(argument, scalar,
                            (const char *const *)sim->values->pdata + argument->first_value,
                            argument->value_count, error);
    const char *fill = argument->fill ? argument->fill : "0";
    return parse_values(argument, scalar, &fill, 1, error);
}

static bool check_argument(const SimArgument *argument, const IrObject *object, GError **error) {
    unsigned kind = object_kind(object);
    const IrLayout *scalar = type_of(argument, object);
    if (kind == KIND_IMAGE)
        return INPUT_ERROR(error, "a .sim file cannot give an image");
    if (kind != KIND_BUFFER && (argument->dump || argument->is_null || argument->no_init ||
                                argument->read_only || argument->write_only))
        return INPUT_ERROR(error, "'dump', 'null', 'noinit', 'ro' and 'wo' are for buffers");
    if (argument->size % scalar->size != 0)
        return INPUT_ERROR(error, "the size is not a multiple of that of '%s'", scalar->name);
    if (kind == KIND_VALUE && argument->size < ir_layout_data_size(object->layout))
        return INPUT_ERROR(error, "the size is less than that of '%s'", object->layout->name);
    if ((argument->range || argument->dump) && argument->size > MAX_EXPANDED_BYTES)
        return INPUT_ERROR(error, "a range or a dump covers at most 256 MiB");
    bool is_listed =
        kind != KIND_LOCAL && !argument->fill && !argument->range && !argument->no_init;
    uint64_t expected = is_listed ? argument->size / scalar->size : 0;
    if (argument->value_count != expected)
        return INPUT_ERROR(error, "expected %" PRIu64 " values after the header, but found %u",
                           expected, argument->value_count);
    return true;
}

static bool apply_argument(const SimFile *sim, const SimArgument *argument, const IrKernel *kernel,
                           IrObjectId id, Launch *launch, GError **error) {
    const IrObject *object = &kernel->objects[id];
    if (!check_argument(argument, object, error))
        return false;
    LaunchObject *entry = launch_entry(launch, id);
    g_clear_pointer(&entry->patches, g_array_unref);
    entry->is_null = argument->is_null;
    entry->is_unset = argument->no_init;
    entry->forbids_writes = argument->read_only;
    entry->forbids_reads = argument->write_only;
    entry->size_stated = entry->has_size = true;
    if (object->is_unsized)
        entry->size = argument->size;
    if (object->space == SPACE_LOCAL)
        return true;
    entry->content_stated = true;
    if (argument->no_init) {
        entry->has_fill = true;
        entry->fill = FILL_ZERO;
        return true;
    }
    GBytes *bytes = content_of(sim, argument, type_of(argument, object), error);
    if (bytes)
        launch_state_bytes(launch, id, 0, argument->size, bytes);
    return bytes != NULL;
}

bool sim_apply(const SimFile *sim, const IrKernel *kernel, Launch *launch, GError **error) {
    guint count = 0;
    while (parameter_object(kernel, count))
        count++;
    if (count != sim->arguments->len)
        return INPUT_ERROR(error, "%s gives %u arguments, but '%s' takes %u", sim->path,
                           sim->arguments->len, kernel->name, count);
    for (guint i = 0; i < count; i++) {
        const SimArgument *argument = &g_array_index(sim->arguments, SimArgument, i);
        IrObjectId id = parameter_object(kernel, i);
        if (!apply_argument(sim, argument, kernel, id, launch, error)) {
            g_prefix_error(error, "%s:%u: argument '%s': ", sim->path, argument->line,
                           kernel->objects[id].name);
            return false;
        }
    }
    for (unsigned d = 0; d < 3; d++) {
        launch->global_size[d] = sim->global_size[d];
        launch->local_size[d] = sim->local_size[d];
        launch->global_offset[d] = 0;
    }
    launch->dimensions = 3;
    launch->global_stated = launch->local_stated = true;
    return true;
}

// The quirks are those of C++ streams: a float ignores `hex` but is padded, and a char is an int.
static void dump_scalar(const IrLayout *scalar, bool hex, uint64_t bits, GString *out) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    IrType type = scalar->scalar;
    if (ir_type_is_float(type))
        g_ascii_formatd(text, sizeof text, "%g", ir_float_value(type, bits));
    else if (hex && type == IR_I8 && scalar->is_signed)
        g_snprintf(text, sizeof text, "%x", (unsigned)ir_signed(type, bits));
    else if (hex)
        g_snprintf(text, sizeof text, "%" PRIx64, bits);
    else if (scalar->is_signed)
        g_snprintf(text, sizeof text, "%" PRId64, ir_signed(type, bits));
    else
        g_snprintf(text, sizeof text, "%" PRIu64, bits);
    if (hex)
        g_string_append(out, "0x");
    for (size_t width = strlen(text); hex && width < 2 * scalar->size; width++)
        g_string_append_c(out, '0');
    g_string_append(out, text);
}

void sim_dump(const SimFile *sim, const IrKernel *kernel, const Run *run, GString *out) {
    for (guint i = 0; i < sim->arguments->len; i++) {
        const SimArgument *argument = &g_array_index(sim->arguments, SimArgument, i);
        if (!argument->dump)
            continue;
        IrObjectId id = parameter_object(kernel, i);
        const char *name = kernel->objects[id].name;
        const IrLayout *scalar = type_of(argument, &kernel->objects[id]);
        g_autofree uint8_t *bytes = g_malloc(argument->size);
        run_read(run, id, 0, bytes, argument->size);
        g_string_append_printf(out, "\nArgument '%s': %" PRIu64 " bytes\n", name, argument->size);
        for (uint64_t at = 0; at < argument->size; at += scalar->size) {
            g_string_append_printf(out, "  %s[%" PRIu64 "] = ", name, at / scalar->size);
            dump_scalar(scalar, argument->hex, scalar_load(scalar->scalar, bytes + at), out);
            g_string_append_c(out, '\n');
        }
        g_string_append_c(out, '\n');
    }
}
