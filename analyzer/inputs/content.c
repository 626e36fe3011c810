// --arg, --buffer and --image: turns values, lists and files into the bytes of a launch.
#include "analyzer/inputs/content.h"
#include "analyzer/inputs/npy.h"
#include "analyzer/inputs/place.h"
#include "analyzer/inputs/refuse.h"
#include "analyzer/inputs/scalars.h"
#include "analyzer/inputs/shape.h"
#include "base/consulted.h"

#include <inttypes.h>
#include <string.h>

// Past this, values must come from a file.
#define MAX_SPELT_BYTES (UINT64_C(16) << 20)
#define MAX_OBJECT_BYTES ((uint64_t)IR_OFFSET_BIAS - 1)

// Brackets may group the values in any way; only their order counts.
static GPtrArray *split_values(const char *text) {
    GPtrArray *values = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) words = g_strsplit_set(text, ",{}()[] \t\r\n", -1);
    for (char **word = words; *word; word++)
        if (**word)
            g_ptr_array_add(values, g_strdup(*word));
    return values;
}

// Gives `scalars` the values in turn, starting over when they run out.
static GBytes *encode(const GArray *scalars, uint64_t size, const GPtrArray *values,
                      GError **error) {
    uint8_t *bytes = g_malloc0(size);
    g_autoptr(GBytes) encoded = g_bytes_new_take(bytes, size);
    for (guint i = 0; i < scalars->len; i++) {
        const ScalarRun *at = &g_array_index(scalars, ScalarRun, i);
        uint64_t bits = 0;
        if (!scalar_parse(at->scalar, values->pdata[i % values->len], &bits, error))
            return NULL;
        if (at->offset + at->scalar->size <= size)
            scalar_store(at->scalar->scalar, bits, bytes + at->offset);
    }
    return g_steal_pointer(&encoded);
}

static bool check_spelt_size(uint64_t size, GError **error) {
    return size <= MAX_SPELT_BYTES ||
           INPUT_ERROR(error, "values in an option cover at most 16 MiB; use --buffer NAME=@FILE");
}

static bool set_sampler(Launch *launch, const IrKernel *kernel, IrObjectId object,
                        const char *value, GError **error) {
    uint8_t bytes[sizeof(uint32_t)];
    launch_read(launch, kernel, object, 0, bytes, sizeof bytes);
    uint64_t bits = scalar_load(IR_I32, bytes);
    if (!sampler_parse(value, &bits, error))
        return false;
    launch_state_bytes(launch, object, 0, sizeof bytes, g_bytes_new(&bits, sizeof bytes));
    return true;
}

static bool set_place(Launch *launch, const Place *place, const char *value, GError **error) {
    uint64_t size = place->layout->size;
    if (!check_spelt_size(size, error))
        return false;
    g_autoptr(GArray) scalars = layout_scalars(place->layout, 0, size);
    g_autoptr(GPtrArray) values = split_values(value);
    if (values->len != 1 && values->len != scalars->len)
        return INPUT_ERROR(error, "the type '%s' takes %u value%s, not %u", place->layout->name,
                           scalars->len, scalars->len == 1 ? "" : "s", values->len);
    GBytes *bytes = encode(scalars, size, values, error);
    if (bytes)
        launch_state_bytes(launch, place->object, place->offset, size, bytes);
    return bytes != NULL;
}

bool content_set_arg(Launch *launch, const IrKernel *kernel, const char *name, const char *value,
                     GError **error) {
    Place place;
    if (!place_find(kernel, name, &place, error))
        return false;
    const IrObject *object = &kernel->objects[place.object];
    bool is_whole = place.layout == object->layout;
    if (is_whole && object->is_sampler)
        return set_sampler(launch, kernel, place.object, value, error);
    if (is_whole && object->is_unsized && object->parameter >= 0 && g_str_equal(value, "null")) {
        launch_entry(launch, place.object)->is_null = true;
        return true;
    }
    if (place.layout->size == 0 || (is_whole && object->is_unsized))
        return INPUT_ERROR(error, "'%s' is a buffer; use --buffer %s=COUNT[:INIT]", name, name);
    return set_place(launch, &place, value, error);
}

// The object whose size and content an option is setting.
typedef struct {
    Launch *launch;
    IrObjectId object;
    LaunchObject *entry;
    Elements elements;
} Target;

static IrLayout endless_array(const Elements *elements) {
    return (IrLayout){
        .kind = LAYOUT_ARRAY, .element = elements->element, .stride = elements->stride};
}

static void forget_content(const Target *target) {
    if (target->entry->patches)
        g_array_set_size(target->entry->patches, 0);
    target->entry->is_null = false;
    target->entry->is_unset = false;
    target->entry->has_fill = false;
}

static guint scalars_per_element(const Elements *elements) {
    g_autoptr(GArray) scalars = layout_scalars(elements->element, 0, elements->stride);
    return MAX(scalars->len, 1);
}

// Only one period of the list is kept, so a huge buffer costs nothing until it is touched.
static bool set_list(const Target *target, const char *text, GError **error) {
    const Elements *elements = &target->elements;
    uint64_t span = target->entry->size - MIN(elements->start, target->entry->size);
    if (!check_spelt_size(elements->stride, error))
        return false;
    g_autoptr(GPtrArray) values = split_values(text);
    if (values->len == 0)
        return INPUT_ERROR(error, "a fill, a value or a list must follow ':'");
    uint64_t period = 1;
    for (uint64_t each = scalars_per_element(elements); period * each % values->len != 0;)
        period++;
    uint64_t size = MIN(span, period * elements->stride);
    if (!check_spelt_size(size, error))
        return false;
    IrLayout array = endless_array(elements);
    g_autoptr(GArray) scalars = layout_scalars(&array, 0, size);
    if (values->len > MAX(scalars->len, 1))
        return INPUT_ERROR(error, "there are %u values, but room for %u", values->len,
                           scalars->len);
    GBytes *bytes = encode(scalars, size, values, error);
    if (bytes == NULL)
        return false;
    launch_state_bytes(target->launch, target->object, elements->start, span, bytes);
    target->entry->content_stated = elements->start == 0;
    return true;
}

// Gives packed values the padding that the elements have, as between one float3 and the next.
static GBytes *spread(const Elements *elements, GBytes *packed, unsigned scalar_size) {
    g_autoptr(GArray) scalars = layout_scalars(elements->element, 0, elements->stride);
    gsize size = 0;
    const uint8_t *from = g_bytes_get_data(packed, &size);
    uint64_t count = size / scalar_size / scalars->len;
    uint8_t *bytes = g_malloc0_n(count, elements->stride);
    for (uint64_t i = 0; i < count * scalars->len; i++) {
        uint64_t within = g_array_index(scalars, ScalarRun, i % scalars->len).offset;
        memcpy(bytes + i / scalars->len * elements->stride + within, from + i * scalar_size,
               scalar_size);
    }
    return g_bytes_new_take(bytes, count * elements->stride);
}

// Records, and arrays meant for mixed content, are taken byte for byte.
static GBytes *decode_npy(const Elements *elements, GBytes *file, GError **error) {
    NpyArray array;
    g_autoptr(GBytes) data = npy_parse(file, &array, error);
    const IrLayout *scalar = layout_sole_scalar(elements->element);
    if (data == NULL || scalar == NULL || array.scalar == NULL || elements->start != 0 ||
        elements->stride > MAX_SPELT_BYTES)
        return g_steal_pointer(&data);
    if (array.scalar->scalar != scalar->scalar) {
        g_set_error(error, ERROR_DOMAIN, ERROR_INPUT,
                    "the file holds '%s' values where '%s' is needed; convert them with astype()",
                    array.scalar->name, scalar->name);
        return NULL;
    }
    uint64_t packed = scalars_per_element(elements) * scalar->size;
    bool has_padding = array.row * scalar->size == elements->stride && array.dimensions > 1;
    if (packed == elements->stride || has_padding)
        return g_steal_pointer(&data);
    if (g_bytes_get_size(data) % packed == 0)
        return spread(elements, data, (unsigned)scalar->size);
    g_set_error(error, ERROR_DOMAIN, ERROR_INPUT,
                "the file's values do not make whole '%s' elements", elements->element->name);
    return NULL;
}

static GBytes *read_file(const Elements *elements, const char *path, GError **error) {
    consulted_note(path);
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_set_error(error, ERROR_DOMAIN, ERROR_INPUT, "'%s' is not a regular file", path);
        return NULL;
    }
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, FALSE, error);
    if (mapped == NULL)
        return NULL;
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(mapped);
    return npy_is_path(path) ? decode_npy(elements, bytes, error) : g_steal_pointer(&bytes);
}

GBytes *content_bytes(const Elements *elements, const char *text, GError **error) {
    if (*text == '@')
        return read_file(elements, text + 1, error);
    if (!check_spelt_size(elements->stride, error))
        return NULL;
    g_autoptr(GPtrArray) values = split_values(text);
    guint each = scalars_per_element(elements);
    uint64_t size = values->len / each * elements->stride;
    if (values->len % each != 0)
        g_set_error(error, ERROR_DOMAIN, ERROR_INPUT, "each '%s' takes %u values",
                    elements->element->name, each);
    if (values->len % each != 0 || !check_spelt_size(size, error))
        return NULL;
    IrLayout array = endless_array(elements);
    g_autoptr(GArray) scalars = layout_scalars(&array, 0, size);
    return encode(scalars, size, values, error);
}

static bool set_file(const Target *target, const char *path, bool must_fit, GError **error) {
    const Elements *elements = &target->elements;
    g_autoptr(GBytes) bytes = read_file(elements, path, error);
    if (bytes == NULL)
        return false;
    uint64_t size = g_bytes_get_size(bytes);
    if (must_fit && size != target->entry->size)
        return INPUT_ERROR(error, "the file gives %" PRIu64 " bytes where %" PRIu64 " are needed",
                           size, target->entry->size);
    if (!must_fit && (size < elements->start || (size - elements->start) % elements->stride != 0))
        return INPUT_ERROR(
            error, "the file's %" PRIu64 " bytes do not end with a whole '%s' of %" PRIu64 " bytes",
            size, elements->element->name, elements->stride);
    target->entry->size = size;
    target->entry->content_stated = true;
    launch_state_bytes(target->launch, target->object, 0, size, g_steal_pointer(&bytes));
    return true;
}

static bool set_init(const Target *target, const char *init, GError **error) {
    forget_content(target);
    if (init[0] == '@')
        return set_file(target, init + 1, true, error);
    if (!fill_from_name(init, &target->entry->fill))
        return set_list(target, init, error);
    target->entry->has_fill = target->entry->content_stated = true;
    return true;
}

static bool check_size(uint64_t size, GError **error) {
    if (size > MAX_OBJECT_BYTES)
        g_set_error(error, ERROR_DOMAIN, ERROR_LIMIT, "an object must be smaller than 8 TiB");
    return size <= MAX_OBJECT_BYTES;
}

// "64" counts elements, and "64B" bytes.
static bool parse_count(const Elements *elements, const char *text, uint64_t *size,
                        GError **error) {
    char *unit = NULL;
    uint64_t count = g_ascii_strtoull(text, &unit, 10);
    if (!g_ascii_isdigit(text[0]) || (*unit && !g_str_equal(unit, "B")))
        return INPUT_ERROR(error, "expected NAME=COUNT[:INIT] or NAME=@FILE");
    if (*unit)
        *size = count;
    else if (count > MAX_OBJECT_BYTES / elements->stride)
        *size = UINT64_MAX;
    else
        *size = elements->start + count * elements->stride;
    return check_size(*size, error);
}

bool content_set_buffer(Launch *launch, const IrKernel *kernel, const char *name, const char *value,
                        GError **error) {
    IrObjectId id = object_find(kernel, name, KIND_BUFFER | KIND_LOCAL);
    if (id == 0)
        return false;
    Target target = {launch, id, launch_entry(launch, id), object_elements(&kernel->objects[id])};
    const char *colon = strchr(value, ':');
    if (kernel->objects[id].space == SPACE_LOCAL && (colon || value[0] == '@'))
        return INPUT_ERROR(error, "'%s' is local memory, which the host can size but not fill",
                           name);
    target.entry->has_size = target.entry->size_stated = true;
    if (value[0] == '@') {
        forget_content(&target);
        return set_file(&target, value + 1, false, error);
    }
    g_autofree char *count = g_strndup(value, strcspn(value, ":"));
    return parse_count(&target.elements, count, &target.entry->size, error) &&
           (colon == NULL || set_init(&target, colon + 1, error));
}

bool content_set_image(Launch *launch, const IrKernel *kernel, const char *name, const char *value,
                       GError **error) {
    IrObjectId id = object_find(kernel, name, KIND_IMAGE);
    if (id == 0)
        return false;
    LaunchObject *entry = launch_entry(launch, id);
    g_autofree char *shape = g_strndup(value, strcspn(value, ":"));
    if (!shape_parse(&kernel->objects[id].image, shape, &entry->image, error) ||
        !check_size(shape_bytes(&entry->image), error))
        return false;
    entry->size = shape_bytes(&entry->image);
    entry->size_stated = true;
    const IrLayout *channel = shape_storage(&entry->image).scalar;
    Target target = {launch, id, entry, {0, channel->size, channel}};
    const char *colon = strchr(value, ':');
    return colon == NULL || set_init(&target, colon + 1, error);
}
