// Records the accesses to one block under each layout, and pairs them up by work-item and line.
#include "checks/portability/block_layout/compare.h"

#include "checks/core/access.h"

#include <inttypes.h>

enum {
    MAX_RECORDED = 512,
    MAX_SHOWN = 3,
};

typedef struct {
    const IrKernel *kernel;
    GArray *accesses;
} Recorder;

typedef struct {
    const Access *tight, *padded;
} Pair;

bool layout_is_drivers_choice(const CheckContext *context, IrObjectId object) {
    const char *name = context->kernel->objects[object].block;
    const SourceBlock *block = name != NULL ? source_block(context->source, name) : NULL;
    return block != NULL && context->source->api != API_VULKAN &&
           (block->packing == PACKING_OMITTED || block->packing == PACKING_SHARED ||
            block->packing == PACKING_PACKED);
}

static bool record(void *context, const Sample *sample) {
    Recorder *recorder = context;
    Access access = access_from_sample(recorder->kernel, sample);
    // The first member starts at byte 0 in any layout.
    if (access.offset != 0)
        g_array_append_val(recorder->accesses, access);
    return recorder->accesses->len < MAX_RECORDED;
}

static GArray *record_accesses(const CheckContext *context, const Build *build,
                               const Launch *launch, IrObjectId object) {
    const Flow *flow = build->flow;
    const IrKernel *kernel = flow->kernel;
    g_autofree bool *watched = g_new0(bool, kernel->inst_count);
    for (IrValue value = 1; value < kernel->inst_count; value++) {
        IrOp op = kernel->insts[value].op;
        watched[value] = (op == IR_LOAD || op == IR_STORE || op == IR_ATOMIC) &&
                         flow->origins[ir_arg(kernel, value, 0)] == object;
    }
    Recorder recorder = {kernel, g_array_new(false, false, sizeof(Access))};
    RunOptions options = {.watched = watched, .observer = record, .context = &recorder};
    run_free(search_rerun(context->search, build, launch, options));
    return recorder.accesses;
}

// Takes the first unused access of the same work-item and line.
static const Access *take_partner(const Recorder *tight, const Recorder *padded,
                                  const Access *access, bool *taken) {
    for (guint i = 0; i < padded->accesses->len; i++) {
        const Access *other = &g_array_index(padded->accesses, Access, i);
        if (!taken[i] && other->item_index == access->item_index &&
            padded->kernel->insts[other->inst].op == tight->kernel->insts[access->inst].op &&
            ir_position(padded->kernel, other->inst).line ==
                ir_position(tight->kernel, access->inst).line) {
            taken[i] = true;
            return other;
        }
    }
    return NULL;
}

// The first few places that one instruction reaches and that move.
static unsigned find_moved(const Recorder *tight, const Recorder *padded, Pair *pairs) {
    bool taken[MAX_RECORDED] = {false};
    unsigned count = 0;
    for (guint i = 0; i < tight->accesses->len && count < MAX_SHOWN; i++) {
        const Access *access = &g_array_index(tight->accesses, Access, i);
        const Access *partner = take_partner(tight, padded, access, taken);
        if (partner == NULL || partner->offset == access->offset)
            continue;
        if (count == 0 || (access->inst == pairs[0].tight->inst &&
                           access->offset > pairs[count - 1].tight->offset))
            pairs[count++] = (Pair){access, partner};
    }
    return count;
}

static void describe(const CheckContext *context, Finding *finding, const Launch *launch,
                     const Pair *pairs, unsigned count) {
    g_autoptr(GString) places = g_string_new(NULL);
    g_autoptr(GString) tight = g_string_new(NULL);
    g_autoptr(GString) padded = g_string_new(NULL);
    bool stores = context->kernel->insts[pairs[0].tight->inst].op != IR_LOAD;
    for (unsigned i = 0; i < count; i++) {
        const char *comma = i > 0 ? ", " : "";
        g_autofree char *place = access_place_text(context->kernel, pairs[i].tight);
        g_string_append_printf(places, "%s%s", comma, place);
        g_string_append_printf(tight, "%s%" PRId64, comma, pairs[i].tight->offset);
        g_string_append_printf(padded, "%s%" PRId64, comma, pairs[i].padded->offset);
    }
    const char *plural = count > 1 ? "s" : "";
    check_confirm(
        context, finding, launch,
        "the %s%s %s %s landed at byte%s %s when laid out as std430, and at byte%s %s when "
        "padded as std140",
        stores ? "store" : "load", plural, stores ? "to" : "of", places->str, plural, tight->str,
        plural, padded->str);
}

static IrValue compare_under(const CheckContext *context, Finding *finding, IrObjectId object,
                             const Launch *launch, const Build *padded) {
    g_autoptr(GArray) before = record_accesses(context, &context->search->build, launch, object);
    g_autoptr(GArray) after = record_accesses(context, padded, launch, object);
    Pair pairs[MAX_SHOWN];
    unsigned count =
        find_moved(&(Recorder){context->kernel, before}, &(Recorder){padded->kernel, after}, pairs);
    if (count == 0)
        return IR_NONE;
    describe(context, finding, launch, pairs, count);
    return pairs[0].tight->inst;
}

IrValue layout_compare_confirm(const CheckContext *context, Finding *finding, IrObjectId object) {
    if (context->program == NULL || !context->kernel->objects[object].is_used)
        return IR_NONE;
    IrBuildOptions options = context->search->build.options;
    options.pad_driver_layouts = true;
    Build padded;
    if (!search_build(context->search, &options, &padded, NULL))
        return IR_NONE;
    IrValue moved = IR_NONE;
    for (guint i = 0; i < context->trials->len && moved == IR_NONE; i++) {
        const Trial *trial = context->trials->pdata[i];
        if (trial->run->read[object].high != 0 || trial->run->written[object].high != 0)
            moved = compare_under(context, finding, object, trial->launch, &padded);
    }
    build_clear(&padded);
    return moved;
}
