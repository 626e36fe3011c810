#include "checks/values/edge_data.h"

#include "analyzer/inputs/place.h"
#include "analyzer/inputs/scalars.h"

enum {
    MAX_ELEMENT_BYTES = 64,
};

// None is exact in binary, so that sums and products of them round.
static const char *const values[] = {"0.1", "0.3", "0.7", "0.9", "1.1", "1.3", "1.7",
                                     "1.9", "2.3", "2.9", "3.1", "3.7", "4.1"};

// How many floats an element has; 0 if it holds anything else.
static unsigned floats_in(const IrLayout *element) {
    if (!element || element->size > MAX_ELEMENT_BYTES)
        return 0;
    g_autoptr(GArray) scalars = layout_scalars(element, 0, MAX_ELEMENT_BYTES);
    for (guint i = 0; i < scalars->len; i++)
        if (!ir_type_is_float(g_array_index(scalars, ScalarRun, i).scalar->scalar))
            return 0;
    return scalars->len;
}

// Each object starts elsewhere in the list, so that its vectors have other lengths.
static void append_values(GString *out, IrObjectId id, unsigned kind, unsigned lanes) {
    bool is_flat = kind % 2;
    for (unsigned i = 0; i < (is_flat ? 1 : lanes * G_N_ELEMENTS(values)); i++) {
        unsigned place = is_flat ? kind / 2 : i / lanes + id * (kind + 1);
        g_string_append_printf(out, "%c%s", i ? ',' : ':', values[place % G_N_ELEMENTS(values)]);
    }
}

static bool restate(const IrKernel *kernel, const Trial *trial, IrObjectId id, unsigned kind,
                    Launch *launch) {
    const IrObject *object = &kernel->objects[id];
    const LaunchObject *entry = launch_entry(trial->launch, id);
    uint64_t end = MAX(trial->run->read[id].high, trial->run->written[id].high);
    if (!object->from_host || entry->content_stated || trial->run->read[id].high == 0)
        return false;
    g_autofree char *name = object_option_name(kernel, id);
    g_autoptr(GString) text = g_string_new(name);
    Elements elements = object_elements(object);
    unsigned lanes = object->space == SPACE_IMAGE ? 4 : floats_in(elements.element);
    if (object->space == SPACE_IMAGE)
        g_string_append_printf(text, "=%ux%u", entry->image.width, entry->image.height);
    else if (object->is_unsized && object->space != SPACE_LOCAL && lanes > 0 &&
             end > elements.start)
        g_string_append_printf(
            text, "=%" PRIu64,
            ((entry->has_size ? entry->size : end) - elements.start + elements.stride - 1) /
                elements.stride);
    else
        return false;
    append_values(text, id, kind, lanes);
    LaunchFact fact = {NULL, object->space == SPACE_IMAGE ? "image" : "buffer", text->str};
    // An image of integers refuses these values, and keeps its own.
    return launch_apply_options(launch, kernel, &fact, 1, NULL, NULL);
}

Launch *edge_data_launch(const CheckContext *context, const Trial *trial, unsigned kind) {
    Launch *launch = launch_copy(trial->launch);
    bool is_changed = false;
    for (IrObjectId id = 1; id < context->kernel->object_count; id++)
        is_changed |= restate(context->kernel, trial, id, kind, launch);
    if (!is_changed)
        g_clear_pointer(&launch, launch_free);
    return launch;
}
