// One run measures how far the indices below the count reach. A second, with the buffer cut to
// that length, shows the overrun.
#include "checks/memory/implied_length.h"

#include "analyzer/inputs/place.h"
#include "analyzer/launch/lengths.h"
#include "base/bytes.h"
#include "checks/core/access.h"

enum {
    MAX_TRIES = 3, // trials for each suspect
    MAX_ITEMS = 1 << 16,
};

typedef struct {
    bool is_past; // its index has reached the count
    uint64_t end; // of its accesses that are not yet judged
} ItemReach;

typedef struct {
    const IrKernel *kernel;
    const Overrun *overrun;
    GArray *items;     // ItemReach
    uint64_t count;    // for a count that is never read
    uint64_t reach[2]; // within the count, and past it
} Measure;

static bool is_past_count(const Measure *measure, const Sample *sample) {
    const Overrun *overrun = measure->overrun;
    const IrKernel *kernel = measure->kernel;
    IrType type = kernel->insts[ir_arg(kernel, overrun->limit, 0)].type;
    IrOp op = kernel->insts[overrun->limit].op;
    int64_t index = ir_signed(type, sample->args[1 - overrun->count_side]);
    int64_t count = ir_signed(type, sample->args[overrun->count_side]);
    bool names_last = overrun->kind == OVERRUN_UNGUARDED && (op == IR_SMIN || op == IR_UMIN);
    return names_last ? index > count : index >= count;
}

static void judge(Measure *measure, ItemReach *item) {
    measure->reach[item->is_past] = MAX(measure->reach[item->is_past], item->end);
    item->end = 0;
}

static bool observe_reach(void *context, const Sample *sample) {
    Measure *measure = context;
    const Overrun *overrun = measure->overrun;
    if (sample->item_index >= MAX_ITEMS)
        return false;
    g_array_set_size(measure->items, MAX(measure->items->len, sample->item_index + 1));
    ItemReach *item = &g_array_index(measure->items, ItemReach, sample->item_index);
    if (sample->inst == overrun->limit) {
        if (overrun->kind == OVERRUN_INCLUSIVE)
            judge(measure, item);
        item->is_past = is_past_count(measure, sample);
        return true;
    }
    Access access = access_from_sample(measure->kernel, sample);
    bool is_image = measure->kernel->insts[sample->inst].op == IR_IMAGE_WRITE;
    int64_t end = is_image ? (int32_t)access.texel[overrun->dimension] + INT64_C(1)
                           : access.offset + access.size;
    item->end = MAX(item->end, (uint64_t)MAX(end, 0));
    if (overrun->kind == OVERRUN_UNCOUNTED)
        item->is_past = sample->item.global[overrun->id_dimension] >= measure->count;
    return true;
}

// Cuts the object to what the indices below the count reach. False if nothing lies beyond that.
static bool cut_to_count(const CheckContext *context, const Overrun *overrun, Launch *launch) {
    const IrKernel *kernel = context->kernel;
    g_autofree bool *watched = g_new0(bool, kernel->inst_count);
    g_autoptr(GArray) items = g_array_new(false, true, sizeof(ItemReach));
    Measure measure = {.kernel = kernel, .overrun = overrun, .items = items};
    if (overrun->kind == OVERRUN_UNCOUNTED) {
        measure.count = launch->global_size[overrun->id_dimension] - 1;
        launch_set_scalar(launch, overrun->count.object, overrun->count.offset, overrun->count.type,
                          measure.count);
    }
    watched[overrun->access] = watched[overrun->limit] = true;
    run_free(check_rerun(context, launch, watched, observe_reach, &measure));
    for (unsigned i = 0; i < items->len; i++)
        judge(&measure, &g_array_index(items, ItemReach, i));
    const IrObject *object = &kernel->objects[overrun->object];
    LaunchObject *entry = &launch->objects[object->storage];
    if (object->space == SPACE_IMAGE) {
        *(overrun->dimension == 0 ? &entry->image.width : &entry->image.height) =
            MIN(measure.reach[0], UINT16_MAX);
    } else {
        Elements elements = object_elements(object);
        uint64_t stride = MAX(elements.stride, 1);
        uint64_t bytes = measure.reach[0] - MIN(elements.start, measure.reach[0]);
        entry->size = elements.start + round_up(bytes, stride);
        entry->has_size = true;
    }
    return measure.reach[0] > 0 && measure.reach[1] > measure.reach[0];
}

static void explain(const CheckContext *context, Finding *finding, const Overrun *overrun) {
    const IrKernel *kernel = context->kernel;
    g_autofree char *path =
        overrun->count.object == 0 ? NULL : count_spelling(kernel, &overrun->count);
    g_autofree char *count = path ? g_strdup_printf("'%s'", path) : g_strdup("the count");
    finding_detail(finding,
                   "kcheck takes the length from %s; if it is longer, say so in a "
                   "'kcheck: launch' comment",
                   count);
    if (overrun->is_guess)
        finding_detail(finding, "this happens if the global size is larger than %s", count);
    if (path && overrun->kind == OVERRUN_UNCOUNTED) {
        finding_relate(finding,
                       source_declaration(context->source,
                                          kernel->objects[overrun->count.object].function,
                                          strrchr(path, '.') ? strrchr(path, '.') + 1 : path),
                       "%s is passed, but never read", count);
        finding_help(
            finding,
            "return when the id is %s or more, since launches are rounded up to whole groups",
            count);
    } else if (overrun->kind == OVERRUN_UNGUARDED) {
        finding_relate(finding, check_position(context, overrun->limit, NULL),
                       "this provides for ids of %s and more", count);
        finding_help(finding, "guard this access in the same way");
    } else {
        finding_relate(
            finding, check_position(context, overrun->limit, NULL),
            overrun->is_shifted
                ? "this lets the index reach the last of %s, and the access is one further"
                : "this lets the index equal %s",
            count);
        finding_help(finding, "stop one sooner");
    }
}

static bool try_trial(CheckContext *context, const Overrun *overrun, const Trial *from,
                      Finding *(*report)(CheckContext *, const Fault *)) {
    Trial trial = {.launch = launch_copy(from->launch), .basis = from->basis};
    Finding *finding = NULL;
    if (cut_to_count(context, overrun, trial.launch)) {
        trial.run = check_rerun(context, trial.launch, NULL, NULL, NULL);
        for (unsigned i = 0; i < trial.run->events->len && !finding; i++) {
            Fault fault = {&trial, &g_array_index(trial.run->events, Event, i),
                           overrun->is_guess ? WEIGHT_NOTE : WEIGHT_WARNING, NULL};
            if (fault.event->kind == EVENT_OUT_OF_BOUNDS && fault.event->inst == overrun->access)
                finding = report(context, &fault);
        }
        run_free(trial.run);
    }
    if (finding) {
        explain(context, finding, overrun);
        if (overrun->is_guess)
            g_hash_table_insert(context->file->unread_counts, finding,
                                count_spelling(context->kernel, &overrun->count));
        check_relate_calls(context, finding, overrun->access);
    }
    launch_free(trial.launch);
    return finding != NULL;
}

static bool is_open(const CheckContext *context, const Overrun *overrun, const Trial *trial) {
    const Launch *launch = trial->launch;
    const IrObject *object = &context->kernel->objects[overrun->object];
    const LaunchObject *entry = &launch->objects[object->storage];
    return !entry->size_stated && (!entry->has_size || object->space == SPACE_IMAGE) &&
           !context->explained[overrun->object] &&
           (overrun->kind == OVERRUN_INCLUSIVE || !launch->global_stated) &&
           trial->run->block_visits[context->kernel->insts[overrun->access].block] > 0;
}

// Where one kernel guards its ids by a count, the host that passes the same count to another is
// known to round its launches up.
static void raise_corroborated(const FileFacts *file) {
    GHashTableIter entries;
    void *finding;
    void *name;
    g_hash_table_iter_init(&entries, file->unread_counts);
    while (g_hash_table_iter_next(&entries, &finding, &name)) {
        if (!g_hash_table_contains(file->guarding_counts, name))
            continue;
        ((Finding *)finding)->severity = SEVERITY_WARNING;
        finding_detail(finding, "another kernel in this file provides for that");
        g_hash_table_iter_remove(&entries);
    }
}

// A kernel gets one finding for each limit, and one for all its unread counts.
void report_implied_overruns(CheckContext *context,
                             Finding *(*report)(CheckContext *, const Fault *)) {
    if (context->single_launch || context->trials->len == 0)
        return;
    g_autoptr(GArray) overruns =
        lengths_find_overruns(context->flow, context->file->guarding_counts);
    g_autoptr(GHashTable) reported = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < overruns->len; i++) {
        const Overrun *overrun = &g_array_index(overruns, Overrun, i);
        void *key = GUINT_TO_POINTER(overrun->limit);
        for (unsigned t = 0; t < MIN(context->trials->len, MAX_TRIES); t++) {
            const Trial *trial = context->trials->pdata[t];
            if (g_hash_table_contains(reported, key))
                context->explained[overrun->object] |= !overrun->is_guess;
            else if (is_open(context, overrun, trial) && try_trial(context, overrun, trial, report))
                g_hash_table_add(reported, key);
        }
    }
    raise_corroborated(context->file);
}
