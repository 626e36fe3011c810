#include "checks/core/faults.h"

#include "checks/core/access.h"
#include "checks/core/placeholders.h"

enum {
    MAX_FAULTS = 4096, // more are repeats, in an unrolled or much inlined kernel
    MAX_REPEATS = 6,
    FEW_PLACES = 1 << 12,
};

// Why a fault that no repair removed may still be the launch's; or NULL.
static const char *doubt_of(const CheckContext *context, const Fault *fault) {
    const Event *event = fault->event;
    const IrObject *object = fault_object(context, event->object);
    if (event->kind == EVENT_DIVERGENCE ||
        (event->kind == EVENT_UNDEFINED && object && object->space == SPACE_PRIVATE))
        return NULL;
    if (fault->trial->is_unrepaired && (event->taint & TAINT_ARGUMENT))
        return "this rests on made-up arguments, and no steps were left to try others "
               "(--max-steps)";
    if (event->kind == EVENT_UNDEFINED && fault->trial->guesses_exponent && object &&
        object->space == SPACE_LOCAL)
        return "this rests on a made-up exponent, which may not fit the other sizes";
    return NULL;
}

static GArray *weigh_events(const CheckContext *context, const FaultRules *rules) {
    GArray *faults = g_array_new(false, false, sizeof(Fault));
    for (unsigned t = 0; t < context->trials->len; t++) {
        const Trial *trial = context->trials->pdata[t];
        for (unsigned e = 0; e < trial->run->events->len && faults->len < MAX_FAULTS; e++) {
            Fault fault = {.trial = trial, .event = &g_array_index(trial->run->events, Event, e)};
            if (!(rules->kinds >> fault.event->kind & 1))
                continue;
            rules->weigh(context, &fault);
            const char *doubt = fault.weight == WEIGHT_WARNING ? doubt_of(context, &fault) : NULL;
            if (doubt) {
                fault.weight = WEIGHT_NOTE;
                fault.condition = doubt;
            }
            // Whoever asked for this very launch hears of all that it met.
            if (fault.weight == WEIGHT_NONE && context->single_launch && fault.condition)
                fault.weight = WEIGHT_NOTE;
            if (fault.weight != WEIGHT_NONE)
                g_array_append_val(faults, fault);
        }
    }
    return faults;
}

static int by_weight(const void *a, const void *b) {
    return (int)((const Fault *)b)->weight - (int)((const Fault *)a)->weight;
}

static const Event *find_event(const Run *run, const Event *like) {
    for (unsigned i = 0; i < run->events->len; i++) {
        const Event *event = &g_array_index(run->events, Event, i);
        if (event->kind == like->kind && event->inst == like->inst && event->other == like->other &&
            event->object == like->object && event->same_value == like->same_value)
            return event;
    }
    return NULL;
}

// The same fault in the fewest groups that hold its work-items, if it shows there too.
static Trial *shrink(const CheckContext *context, Fault *fault) {
    const Launch *launch = fault->trial->launch;
    if (context->single_launch || launch->global_stated)
        return NULL;
    Trial *trial = g_new0(Trial, 1);
    trial->launch = launch_copy(launch);
    trial->basis = fault->trial->basis;
    bool smaller = false;
    for (unsigned d = 0; d < 3; d++) {
        uint64_t groups = MAX(fault->event->item.group[d], fault->event->other_item.group[d]) + 1;
        trial->launch->global_size[d] = MIN(launch->global_size[d], groups * launch->local_size[d]);
        smaller |= trial->launch->global_size[d] < launch->global_size[d];
    }
    if (!smaller) {
        launch_free(trial->launch);
        g_free(trial);
        return NULL;
    }
    trial->run = check_rerun(context, trial->launch, NULL, NULL, NULL);
    const Event *event = find_event(trial->run, fault->event);
    if (event) {
        fault->trial = trial;
        fault->event = event;
    }
    return trial;
}

static void relate_repeat(const CheckContext *context, Finding *finding, IrValue inst,
                          const char *message, unsigned *count) {
    Position at = fault_position(context, inst);
    bool is_new = at.line != finding->at.line;
    for (unsigned i = 0; i < finding->related->len; i++)
        is_new &= g_array_index(finding->related, Related, i).at.line != at.line;
    if (is_new && at.line != 0 && ++*count <= MAX_REPEATS) {
        finding_relate(finding, at, "%s", message);
        g_array_index(finding->related, Related, finding->related->len - 1).is_repeat = true;
    }
}

void faults_report(CheckContext *context, const FaultRules *rules) {
    g_autoptr(GArray) faults = weigh_events(context, rules);
    g_array_sort(faults, by_weight);
    for (unsigned i = 0; i < faults->len; i++) {
        Fault first = g_array_index(faults, Fault, i);
        if (first.weight == WEIGHT_NONE)
            continue;
        Weight weighed = first.weight;
        if (weighed == WEIGHT_WARNING && fault_follows_placeholder(context, &first)) {
            first.weight = WEIGHT_NOTE;
            first.condition =
                "this rests on a specialisation constant's default; --spec sets another value";
        }
        Trial *smaller = shrink(context, &first);
        Finding *finding = rules->report(context, &first);
        if (first.condition && first.weight == WEIGHT_NOTE)
            finding_detail(finding, "%s", first.condition);
        check_relate_calls(context, finding, first.event->inst);
        unsigned repeats = 0;
        for (unsigned later = i + 1; later < faults->len; later++) {
            Fault *other = &g_array_index(faults, Fault, later);
            if (other->weight == WEIGHT_NONE ||
                !rules->share_cause(context, first.event, other->event))
                continue;
            if (other->weight == weighed) {
                relate_repeat(context, finding, other->event->inst, rules->repeat, &repeats);
                if (other->event->kind == EVENT_RACE)
                    relate_repeat(context, finding, other->event->other, rules->repeat, &repeats);
            }
            if (other->event->kind != EVENT_DIVISION_BY_ZERO &&
                other->event->kind != EVENT_FLOAT_DIVISION_BY_ZERO)
                fault_explain(context, other, other->event->object);
            other->weight = WEIGHT_NONE;
        }
        g_clear_pointer(&smaller, trial_free);
    }
}

bool fault_rests_on_data(const CheckContext *context, const Fault *fault, IrValue inst) {
    if (inst == fault->event->inst && (fault->event->taint & TAINT_DATA))
        return true;
    return (fault_traits(context->flow, fault->event, inst) & TRAIT_DATA) &&
           launch_makes_up_data(context->flow, fault->trial);
}

bool fault_has_few_places(const CheckContext *context, IrValue access) {
    const IrKernel *kernel = context->kernel;
    IrValue pointer = ir_arg(kernel, access, 0);
    const IrInst *index = &kernel->insts[pointer];
    if (index->op != IR_INDEX || kernel->insts[ir_arg(kernel, pointer, 0)].op == IR_INDEX)
        return false;
    FlowRange range =
        flow_range(context->flow, ir_arg(kernel, pointer, 1), kernel->insts[access].block);
    return range.high < FEW_PLACES || (index->aux > 0 && index->aux < FEW_PLACES);
}

bool fault_was_passed(const CheckContext *context, const Fault *fault) {
    return check_trial_reaching(context, fault->event->inst) != fault->trial;
}

const IrObject *fault_object(const CheckContext *context, IrObjectId object) {
    return object != 0 && object < context->kernel->object_count ? &context->kernel->objects[object]
                                                                 : NULL;
}

bool fault_is_explained(const CheckContext *context, IrObjectId object) {
    return fault_object(context, object) && context->explained[object];
}

void fault_explain(CheckContext *context, const Fault *fault, IrObjectId object) {
    if (fault->weight == WEIGHT_WARNING && fault_object(context, object))
        context->explained[object] = true;
}

// Each inlined call has its own copy of a helper's variables.
bool faults_share_object(const CheckContext *context, const Event *a, const Event *b) {
    const IrObject *left = fault_object(context, a->object);
    const IrObject *right = fault_object(context, b->object);
    if (!left || !right)
        return left == right;
    return g_strcmp0(left->name, right->name) == 0 &&
           g_strcmp0(left->function, right->function) == 0;
}

const char *fault_item(Arena *arena, const Fault *fault, const WorkItem *item) {
    return arena_keep(arena, work_item_name(item, fault->trial->launch));
}

const char *fault_object_name(Arena *arena, const CheckContext *context, const Event *event) {
    const IrObject *object = fault_object(context, event->object);
    if (!object)
        return "a referenced buffer";
    IrValue pointer = context->kernel->insts[event->inst].arg_count > 0
                          ? ir_arg(context->kernel, event->inst, 0)
                          : IR_NONE;
    if (object->block && context->kernel->insts[pointer].type == IR_PTR &&
        context->kernel->objects[context->flow->origins[pointer]].storage == object->storage)
        return ARENA_PRINTF(arena, "'%s'",
                            (char *)arena_keep(arena, access_name(context->flow, pointer)));
    return object->is_hidden ? "a temporary" : ARENA_PRINTF(arena, "'%s'", object->name);
}

Position fault_position(const CheckContext *context, IrValue inst) {
    const IrKernel *kernel = context->kernel;
    IrOp op = kernel->insts[inst].op;
    if (op == IR_LOAD || op == IR_STORE || op == IR_ATOMIC || op == IR_IMAGE_READ ||
        op == IR_IMAGE_WRITE)
        return access_position(context, inst);
    return check_position(context, inst, kernel->sites[kernel->insts[inst].site].spelling);
}
