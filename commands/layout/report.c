// `kcheck layout`: gathers a file's buffers and structs, and prints where each member lies.
// layout_c.c prints the same as C.
#include "commands/layout/report.h"

#include "analyzer/ir/module.h"
#include "checks/core/places.h"
#include "checks/portability/constant_pointer/parts.h"
#include "commands/layout/c_header.h"

#include <inttypes.h>

typedef struct {
    const Source *source;
    GString *out;
    LayoutWriter *c_writer; // NULL unless C is wanted
    GHashTable *visited;    // layouts of the current kernel
    GHashTable *printed;    // the text of each table, as kernels and arrays of blocks repeat them
} Report;

static const IrLayout *innermost(const IrLayout *layout) {
    while (layout->kind == LAYOUT_ARRAY)
        layout = layout->element;
    return layout;
}

// "float tile[4][8]", and then the strides and the padding inside it.
static void append_declaration(GString *out, const IrLayout *layout, const char *name) {
    g_string_append_printf(out, "%s %s", innermost(layout)->name, name);
    for (const IrLayout *array = layout; array->kind == LAYOUT_ARRAY; array = array->element)
        if (array->count)
            g_string_append_printf(out, "[%" PRIu64 "]", array->count);
        else
            g_string_append(out, "[]");
    const char *separator = ": ";
    for (; layout->kind == LAYOUT_ARRAY || layout->kind == LAYOUT_MATRIX;
         layout = layout->element) {
        const char *part = layout->kind == LAYOUT_ARRAY ? ""
                           : layout->row_major          ? "row "
                                                        : "column ";
        g_string_append_printf(out, "%s%sstride %" PRIu64, separator, part, layout->stride);
        uint64_t used = ir_layout_data_size(layout->element);
        if (layout->stride > used)
            g_string_append_printf(out, " (%" PRIu64 " of padding)", layout->stride - used);
        separator = ", ";
    }
    g_string_append_c(out, '\n');
}

static void append_padding(GString *out, uint64_t from, uint64_t to) {
    if (to > from)
        g_string_append_printf(out, "  %6" PRIu64 "  %6" PRIu64 "  (padding)\n", from, to - from);
}

static void append_members(GString *out, const IrLayout *layout) {
    g_autofree const IrMember **members = layout_members_by_offset(layout);
    uint64_t end = 0;
    g_string_append(out, "  offset    size  member\n");
    for (const IrMember **member = members; *member; member++) {
        uint64_t size = ir_layout_data_size((*member)->layout);
        append_padding(out, end, (*member)->offset);
        g_string_append_printf(out, "  %6" PRIu64, (*member)->offset);
        if (size)
            g_string_append_printf(out, "  %6" PRIu64 "  ", size);
        else
            g_string_append_printf(out, "  %6s  ", "-");
        append_declaration(out, (*member)->layout, (*member)->name);
        end = MAX(end, (*member)->offset + size);
    }
    append_padding(out, end, layout->size);
}

static void print_once(Report *report, GString *table) {
    char *text = g_string_free(table, false);
    if (!g_hash_table_contains(report->printed, text))
        g_string_append_printf(report->out, "%s%s", g_hash_table_size(report->printed) ? "\n" : "",
                               text);
    g_hash_table_add(report->printed, text);
}

// The structs within `layout`, and then its own if `with_itself`.
static void print_structs(Report *report, const IrLayout *layout, bool with_itself) {
    layout = innermost(layout);
    if (layout->kind != LAYOUT_STRUCT || !g_hash_table_add(report->visited, (void *)layout))
        return;
    for (uint64_t i = 0; i < layout->count; i++)
        print_structs(report, layout->members[i].layout, true);
    if (!with_itself)
        return;
    GString *table = g_string_new(NULL);
    g_string_printf(table, "%s %s: %" PRIu64 " bytes%s\n", layout->is_union ? "union" : "struct",
                    layout->name, layout->size,
                    layout->is_union ? ", shown as its most aligned member" : "");
    append_members(table, layout);
    print_once(report, table);
}

static const char *const packing_names[] = {
    [PACKING_OMITTED] = "no layout", [PACKING_SHARED] = "shared", [PACKING_PACKED] = "packed",
    [PACKING_STD140] = "std140",     [PACKING_STD430] = "std430", [PACKING_SCALAR] = "scalar",
};

// "buffer Samples, set 0, binding 1, std430"
static GString *block_heading(const Source *source, const IrObject *object) {
    GString *heading = g_string_new(NULL);
    const char *kind = object->space == SPACE_GLOBAL     ? "buffer"
                       : object->space == SPACE_CONSTANT ? "uniform"
                                                         : "push_constant";
    g_string_printf(heading, "%s %s", kind, object->block);
    if (source->api == API_VULKAN && object->set >= 0)
        g_string_append_printf(heading, ", set %d", object->set);
    if (object->binding >= 0)
        g_string_append_printf(heading, ", binding %d", object->binding);
    const SourceBlock *block = source_block(source, object->block);
    if (!block)
        return heading;
    Packing packing = block->packing;
    if (source->api == API_VULKAN && packing == PACKING_OMITTED)
        packing = object->space == SPACE_CONSTANT ? PACKING_STD140 : PACKING_STD430;
    g_string_append_printf(heading, ", %s", packing_names[packing]);
    if (source->api != API_VULKAN && packing <= PACKING_PACKED)
        g_string_append(heading, " (the driver may choose other offsets)");
    return heading;
}

static void report_block(Report *report, const IrObject *object) {
    GString *table = block_heading(report->source, object);
    if (report->c_writer) {
        layout_c_declare(report->c_writer, object->layout, object->block, table->str);
        g_string_free(table, true);
        return;
    }
    uint64_t start = 0;
    const IrLayout *tail = ir_object_tail(object, &start);
    g_string_append_printf(table, ": %" PRIu64 " bytes", tail ? start : object->layout->size);
    if (tail)
        g_string_append_printf(table, ", and %" PRIu64 " for each element", tail->stride);
    g_string_append_c(table, '\n');
    append_members(table, object->layout);
    print_structs(report, object->layout, false);
    print_once(report, table);
}

static void report_structs(Report *report, const IrLayout *layout) {
    const IrLayout *element = innermost(layout);
    if (!report->c_writer)
        print_structs(report, layout, true);
    else if (element->kind == LAYOUT_STRUCT)
        layout_c_declare(report->c_writer, element, element->name, NULL);
}

static bool is_buffer_parameter(const IrObject *object) {
    return object->parameter >= 0 && object->is_unsized && object->space != SPACE_IMAGE;
}

static void print_parameters(Report *report, const IrKernel *kernel) {
    GString *table = g_string_new(NULL);
    g_string_printf(table, "kernel %s\n", kernel->name);
    for (IrObjectId id = 1; id < kernel->object_count; id++) {
        const IrObject *object = &kernel->objects[id];
        if (!is_buffer_parameter(object))
            continue;
        g_string_append_printf(table, "  %s ", space_keyword(object->space));
        append_declaration(table, object->layout, object->name);
    }
    print_once(report, table);
}

static void declare_parameters(Report *report, const IrKernel *kernel) {
    for (IrObjectId id = 1; id < kernel->object_count; id++) {
        const IrObject *object = &kernel->objects[id];
        if (!is_buffer_parameter(object) || innermost(object->layout)->kind == LAYOUT_STRUCT)
            continue;
        g_autofree char *name = g_strdup_printf("%s_%s", kernel->name, object->name);
        layout_c_declare(report->c_writer, object->layout, name, NULL);
    }
}

// A shader's structs have a layout only inside a block.
static void report_kernel(Report *report, const IrKernel *kernel) {
    bool is_opencl = report->source->language == LANGUAGE_OPENCL;
    for (IrObjectId id = 1; id < kernel->object_count; id++) {
        const IrObject *object = &kernel->objects[id];
        if (is_opencl && !object->is_hidden)
            report_structs(report, object->layout);
        else if (is_declared_block(object) && object->layout->kind == LAYOUT_STRUCT)
            report_block(report, object);
    }
    if (is_opencl && report->c_writer)
        declare_parameters(report, kernel);
    else if (is_opencl)
        print_parameters(report, kernel);
}

static bool report_module(Report *report, const IrModule *module, GError **error) {
    for (uint32_t index = 0; index < module->kernel_count; index++) {
        IrKernel *kernel = ir_kernel_build(module, index, &(IrBuildOptions){0}, error);
        if (!kernel) {
            g_prefix_error(error, "kernel '%s': ", module->functions[module->kernels[index]].name);
            return false;
        }
        report_kernel(report, kernel);
        g_hash_table_remove_all(report->visited);
        if (report->c_writer)
            layout_c_forget_layouts(report->c_writer);
        ir_kernel_free(kernel);
    }
    return true;
}

bool layout_report(const Source *source, const char *const *specialisations, bool as_c,
                   GString *out, GError **error) {
    IrModule *module = source->words ? ir_module_read(source, specialisations, error) : NULL;
    if (source->words && !module)
        return false;
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) printed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Report report = {source, out, as_c ? layout_c_new(out) : NULL, visited, printed};
    bool done = !module || report_module(&report, module, error);
    if (as_c)
        layout_c_free(report.c_writer);
    else if (done && g_hash_table_size(printed) == 0)
        g_string_append(out, "no buffers and no structs\n");
    if (module)
        ir_module_free(module);
    return done;
}
