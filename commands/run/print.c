// Shows a result by name and type, as text or as JSON. A GLSL block is shown member by member.
#include "analyzer/inputs/place.h"
#include "analyzer/inputs/scalars.h"
#include "analyzer/inputs/shape.h"
#include "base/bytes.h"
#include "base/json.h"
#include "commands/run/result.h"

#include <inttypes.h>
#include <math.h>

enum {
    MAX_BRIEF_ELEMENTS = 4096,
    MAX_SHOWN_BYTES = 4 << 20,
};

Result result_of(const Trial *trial, View view) {
    IrObjectId id = view.id;
    const LaunchObject *entry = launch_entry(trial->launch, id);
    const IrObject *object = view.object;
    Result result = {trial->run, id, object, NULL, launch_size(trial->launch, id), true};
    if (object->space == SPACE_IMAGE) {
        result.shape = &entry->image;
        result.size = shape_bytes(&entry->image);
    } else if (!entry->has_size && !object->is_unsized) {
        result.size = object->layout->size;
    } else if (!entry->has_size) {
        Elements elements = object_elements(object);
        uint64_t touched = MAX(trial->run->read[id].high, trial->run->written[id].high);
        uint64_t span = MAX(touched, elements.start) - elements.start;
        result.size = elements.start + round_up(span, elements.stride);
        result.has_end = false;
    }
    return result;
}

// One variable of a result: an array, or else a single element.
typedef struct {
    const Result *result;
    char *name;
    const IrLayout *element;
    uint64_t start, stride, count, shown;
    bool is_array;
    uint8_t *bytes; // of the elements shown
} Section;

typedef void SectionWriter(const Section *section, void *out);

static void write_section(Section section, bool brief, SectionWriter *write, void *out) {
    const Result *result = section.result;
    uint64_t room = (result->size - MIN(section.start, result->size)) / section.stride;
    section.count = section.count ? MIN(section.count, room) : room;
    section.shown = MIN(section.count, MAX_SHOWN_BYTES / section.stride);
    if (brief && !result->has_end)
        section.shown = MIN(section.shown, MAX_BRIEF_ELEMENTS);
    section.bytes = g_malloc(section.shown * section.stride);
    run_read(result->run, result->id, section.start, section.bytes, section.shown * section.stride);
    write(&section, out);
    g_free(section.bytes);
    g_free(section.name);
}

static Section section_of(const Result *result, char *name, const IrLayout *layout,
                          uint64_t start) {
    if (layout->kind != LAYOUT_ARRAY)
        return (Section){result, name, layout, start, MAX(layout->size, 1), .count = 1};
    Elements elements = object_elements(&(IrObject){.layout = layout});
    return (Section){result,          name,          elements.element, start,
                     elements.stride, layout->count, .is_array = true};
}

static void write_image(const Result *result, SectionWriter *write, void *out) {
    TexelStorage storage = shape_storage(result->shape);
    const IrLayout *channel = storage.scalar;
    g_autofree char *type = g_strdup_printf("%s%u", channel->name, storage.channels);
    IrLayout texel = {.kind = LAYOUT_VECTOR,
                      .name = type,
                      .size = channel->size * storage.channels,
                      .element = channel,
                      .count = storage.channels,
                      .stride = channel->size};
    write_section((Section){result, g_strdup(result->object->name),
                            storage.channels > 1 ? &texel : channel, 0, texel.size,
                            .is_array = true},
                  false, write, out);
}

static void write_sections(const Result *result, bool brief, SectionWriter *write, void *out) {
    const IrObject *object = result->object;
    const IrLayout *layout = object->layout;
    if (result->shape) {
        write_image(result, write, out);
    } else if (layout->kind != LAYOUT_STRUCT) {
        write_section(section_of(result, g_strdup(object->name), layout, 0), brief, write, out);
    } else {
        bool has_instance = g_strcmp0(object->name, object->block) != 0;
        for (const IrMember *m = layout->members; m < layout->members + layout->count; m++) {
            char *name =
                has_instance ? g_strjoin(".", object->name, m->name, NULL) : g_strdup(m->name);
            write_section(section_of(result, name, m->layout, m->offset), brief, write, out);
        }
    }
}

// Part `index` of a vector, matrix, array or struct.
static IrMember part_of(const IrLayout *layout, uint64_t index) {
    if (layout->kind == LAYOUT_STRUCT)
        return layout->members[index];
    return (IrMember){NULL, index * layout->stride, layout->element};
}

// Here and in value_json, the reader limits how deeply layouts nest.
static void append_value(const IrLayout *layout, const uint8_t *bytes, GString *out) {
    if (layout->kind == LAYOUT_SCALAR) {
        scalar_format(layout, scalar_load(layout->scalar, bytes), out);
        return;
    }
    bool is_vector = layout->kind == LAYOUT_VECTOR;
    g_string_append(out, layout->row_major ? "rows{" : is_vector ? "(" : "{");
    for (uint64_t i = 0; i < layout->count; i++) {
        IrMember part = part_of(layout, i);
        g_string_append(out, i ? ", " : "");
        if (part.name)
            g_string_append_printf(out, "%s = ", part.name);
        append_value(part.layout, bytes + part.offset, out);
    }
    g_string_append_c(out, is_vector ? ')' : '}');
}

static void append_subscript(const Section *section, uint64_t index, GString *out) {
    const ImageShape *shape = section->result->shape;
    if (shape == NULL) {
        g_string_append_printf(out, "[%" PRIu64 "]", index);
        return;
    }
    uint64_t row = index / shape->width;
    g_string_append_printf(out, "(%" PRIu64, index % shape->width);
    if (shape->height > 1)
        g_string_append_printf(out, ", %" PRIu64, row % shape->height);
    if (shape->depth > 1 || shape->layers > 1)
        g_string_append_printf(out, ", %" PRIu64, row / shape->height);
    g_string_append_c(out, ')');
}

static void write_text(const Section *section, void *context) {
    GString *out = context;
    g_string_append_printf(out, "%s %s", section->element->name, section->name);
    if (section->is_array)
        g_string_append_printf(out, "[%" PRIu64 "]", section->count);
    g_string_append_c(out, '\n');
    for (uint64_t i = 0; i < section->shown; i++) {
        g_string_append_printf(out, "  %s", section->name);
        if (section->is_array)
            append_subscript(section, i, out);
        g_string_append(out, " = ");
        append_value(section->element, section->bytes + i * section->stride, out);
        g_string_append_c(out, '\n');
    }
    if (section->shown < section->count)
        g_string_append_printf(out, "  ... and %" PRIu64 " more; --save writes them all\n",
                               section->count - section->shown);
}

void result_print(const Result *result, bool brief, GString *out) {
    write_sections(result, brief, write_text, out);
}

// What a JSON number cannot hold is the string that the text format shows.
static json_t *scalar_json(const IrLayout *scalar, uint64_t bits) {
    IrType type = scalar->scalar;
    if (scalar->is_bool)
        return json_boolean(bits);
    if (ir_type_is_integer(type) && (scalar->is_signed || bits <= INT64_MAX))
        return json_integer(scalar->is_signed ? ir_signed(type, bits) : (json_int_t)bits);
    if (ir_type_is_float(type) && isfinite(ir_float_value(type, bits)))
        return json_real(ir_float_value(type, bits));
    g_autoptr(GString) text = g_string_new(NULL);
    scalar_format(scalar, bits, text);
    return json_string(text->str);
}

static json_t *value_json(const IrLayout *layout, const uint8_t *bytes) {
    if (layout->kind == LAYOUT_SCALAR)
        return scalar_json(layout, scalar_load(layout->scalar, bytes));
    json_t *whole = layout->kind == LAYOUT_STRUCT ? json_object() : json_array();
    for (uint64_t i = 0; i < layout->count; i++) {
        IrMember part = part_of(layout, i);
        json_t *value = value_json(part.layout, bytes + part.offset);
        if (part.name)
            json_object_set_new(whole, part.name, value);
        else
            json_array_append_new(whole, value);
    }
    return whole;
}

static void write_json(const Section *section, void *buffers) {
    json_t *values = json_array();
    for (uint64_t i = 0; i < section->shown; i++)
        json_array_append_new(values,
                              value_json(section->element, section->bytes + i * section->stride));
    json_array_append_new(buffers, json_pack("{so so sI so}", "name", json_text(section->name),
                                             "type", json_text(section->element->name), "count",
                                             (json_int_t)section->count, "values", values));
}

void result_add_json(const Result *result, bool brief, json_t *buffers) {
    write_sections(result, brief, write_json, buffers);
}
