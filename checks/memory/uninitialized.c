// uninitialized: a value from private or local memory that was never set decides a branch or an
// address, or is stored to a buffer.
#include "analyzer/launch/knobs.h"
#include "checks/core/faults.h"

enum {
    MAX_GUARDS = 8,
    MAX_LOOP_DEPTH = 3,
    UPDATE_SPAN = 64, // instructions from an update's load to its store
};

// counts[i] += 1 sets nothing that was not set before.
static bool is_update(const Flow *flow, IrValue store) {
    const IrKernel *kernel = flow->kernel;
    IrValue pointer = flow->leaders[ir_arg(kernel, store, 0)];
    for (IrValue value = store;
         value > kernel->blocks[kernel->insts[store].block].first && store - value < UPDATE_SPAN;
         value--)
        if (kernel->insts[value - 1].op == IR_LOAD &&
            flow->leaders[ir_arg(kernel, value - 1, 0)] == pointer)
            return true;
    return false;
}

// The load of such an update, whose value goes back where it came from.
static bool is_updated(const Flow *flow, IrValue load) {
    const IrKernel *kernel = flow->kernel;
    uint32_t count;
    const IrValue *users = flow_users(flow, ir_arg(kernel, load, 0), &count);
    for (uint32_t i = 0; i < count; i++)
        if (users[i] > load && kernel->insts[users[i]].op == IR_STORE &&
            kernel->insts[users[i]].block == kernel->insts[load].block)
            return true;
    return false;
}

// Whether data choose which elements are set or read, so that made-up data can miss.
static bool data_choose_elements(const CheckContext *context, IrObjectId id) {
    const IrKernel *kernel = context->kernel;
    uint32_t region = flow_object_region(context->flow, id);
    bool is_set = false;
    bool read_by_data = false;
    for (IrValue value = 1; value < kernel->inst_count; value++) {
        IrOp op = kernel->insts[value].op;
        if (!op_is_access(op) || op == IR_ATOMIC)
            continue;
        bool by_data = operand_traits(context->flow, value) & (TRAIT_DATA | TRAIT_ATOMIC);
        IrValue target = flow_write_target(kernel, value);
        IrValue source = flow_read_source(kernel, value);
        if (target != IR_NONE && flow_region(context->flow, target) == region &&
            !is_update(context->flow, value)) {
            FlowLoopId loop = context->flow->blocks[kernel->insts[value].block].loop;
            if (by_data || (loop != 0 && (context->flow->loops[loop].traits & TRAIT_DATA)))
                return true;
            is_set = true;
        }
        read_by_data |= by_data && source != IR_NONE &&
                        flow_region(context->flow, source) == region &&
                        !is_updated(context->flow, value);
    }
    return is_set && read_by_data;
}

// The way from `from` to `to` is taken when a value equals none of several constants.
static bool matches_no_case(const CheckContext *context, IrBlockId from, IrBlockId to) {
    const IrKernel *kernel = context->kernel;
    if (kernel->blocks[from].predecessor_count == 1 && kernel->blocks[from].successor_count == 1) {
        to = from;
        from = kernel->blocks[from].predecessors[0];
    }
    IrValue branch = ir_terminator(kernel, from);
    if (kernel->insts[branch].op != IR_BRANCH)
        return kernel->insts[branch].op == IR_SWITCH && kernel->blocks[from].successors[0] == to &&
               (context->flow->traits[ir_arg(kernel, branch, 0)] & (TRAIT_DATA | TRAIT_ARGUMENT));
    IrValue test = ir_arg(kernel, branch, 0);
    if (kernel->insts[test].op != IR_EQ ||
        !(context->flow->traits[test] & (TRAIT_DATA | TRAIT_ARGUMENT)))
        return false;
    FlowGuard guards[MAX_GUARDS];
    for (unsigned i = flow_guards(context->flow, from, guards, MAX_GUARDS); i-- > 0;)
        if (kernel->insts[guards[i].condition].op == IR_EQ && !guards[i].holds &&
            ir_arg(kernel, guards[i].condition, 0) == ir_arg(kernel, test, 0))
            return true;
    return false;
}

static bool is_only_merged(const Flow *flow, IrValue value) {
    uint32_t count;
    const IrValue *users = flow_users(flow, value, &count);
    for (uint32_t i = 0; i < count; i++)
        if (flow->kernel->insts[users[i]].op != IR_PHI)
            return false;
    return true;
}

// An unset value may be carried into loops first, so long as nothing reads it there.
static bool passes_all_cases(const CheckContext *context, IrValue unset, unsigned depth) {
    const IrKernel *kernel = context->kernel;
    uint32_t count;
    const IrValue *users = flow_users(context->flow, unset, &count);
    for (uint32_t u = 0; u < count; u++) {
        const IrInst *phi = &kernel->insts[users[u]];
        FlowLoopId loop = context->flow->blocks[phi->block].loop;
        if (phi->op != IR_PHI)
            continue;
        if (loop != 0 && context->flow->loops[loop].header == phi->block) {
            if (depth > 0 && is_only_merged(context->flow, users[u]) &&
                passes_all_cases(context, users[u], depth - 1))
                return true;
            continue;
        }
        for (uint32_t i = 0; i < phi->arg_count; i++)
            if (matches_no_case(context, kernel->blocks[phi->block].predecessors[i], phi->block))
                return true;
    }
    return false;
}

// The variable is set under each of several cases, and the host may pass no others.
static bool is_set_by_cases(const CheckContext *context, IrObjectId id) {
    const IrKernel *kernel = context->kernel;
    for (IrValue value = kernel->blocks[0].first; value < kernel->blocks[0].end; value++)
        if (kernel->insts[value].op == IR_UNDEF && kernel->insts[value].aux == id &&
            passes_all_cases(context, value, MAX_LOOP_DEPTH))
            return true;
    return false;
}

static void weigh(const CheckContext *context, Fault *fault) {
    const Event *event = fault->event;
    const IrObject *object = fault_object(context, event->object);
    if (!object) {
        fault->weight = WEIGHT_WARNING;
        return;
    }
    if (context->explained[event->object])
        return;
    bool made_up_data = launch_makes_up_data(context->flow, fault->trial);
    bool by_argument = fault->trial->basis == BASIS_BRANCH && fault_was_passed(context, fault);
    fault->condition = "this rests on made-up contents or arguments";
    if (!object->is_promoted &&
        (by_argument || (made_up_data && data_choose_elements(context, event->object))))
        return;
    if (object->is_promoted && !context->single_launch && is_set_by_cases(context, event->object)) {
        fault->weight = WEIGHT_NOTE;
        fault->condition = "this happens if the value matches none of the cases that set it";
        return;
    }
    fault->weight = WEIGHT_WARNING;
}

static const char *const consequences[] = {
    [USE_BRANCH] = "decides this branch",
    [USE_ADDRESS] = "decides this address",
    [USE_STORE] = "is stored here",
};

static Finding *report_use(CheckContext *context, Severity severity, IrValue inst, IrObjectId id,
                           UndefinedUse use) {
    const IrObject *object = &context->kernel->objects[id];
    g_autofree char *value = NULL;
    if (id == 0)
        value = g_strdup(context->source->language == LANGUAGE_GLSL
                             ? "the value of a function that ended without a return"
                             : "an uninitialised value");
    else if (object->is_hidden && g_str_equal(object->name, "param")) // glslang's name for one
        value = g_strdup("an 'out' argument that the called function never set");
    else if (object->is_hidden && object->function)
        value = g_strdup_printf("a value that '%s' never set", object->function);
    else
        value = g_strdup_printf("an uninitialised value from '%s'", object->name);
    Finding *finding = check_report(context, severity, fault_position(context, inst), "%s %s",
                                    value, consequences[use]);
    check_relate_object(context, finding, id);
    if (object->space == SPACE_LOCAL)
        finding_help(finding,
                     "%s memory starts undefined: set every element that is read, then "
                     "pass a barrier",
                     context->source->language == LANGUAGE_OPENCL ? "local" : "shared");
    else if (object->from_host)
        finding_help(finding,
                     "the host leaves this buffer unset: fill it, or write before reading");
    else
        finding_help(finding, "give it a value on every path");
    return finding;
}

static Finding *report(CheckContext *context, const Fault *fault) {
    const Event *event = fault->event;
    g_autoptr(Arena) arena = arena_new();
    Finding *finding =
        report_use(context, fault_severity(fault), event->inst, event->object, event->use);
    check_confirm(context, finding, fault->trial->launch,
                  "work-item %s used bytes that nothing had written",
                  fault_item(arena, fault, &event->item));
    fault_explain(context, fault, event->object);
    return finding;
}

// The variable that a value is computed from on every path, if it is never set; or 0.
static IrObjectId *find_surely_undefined(const IrKernel *kernel) {
    IrObjectId *origins = g_new0(IrObjectId, kernel->inst_count);
    for (IrValue value = 1; value < kernel->inst_count; value++) {
        const IrInst *inst = &kernel->insts[value];
        if (inst->op == IR_UNDEF)
            origins[value] = inst->aux;
        bool passes_on = (ir_op_is_pure(inst->op) && inst->op != IR_SELECT) || inst->op == IR_INDEX;
        for (uint32_t i = 0; passes_on && i < inst->arg_count; i++)
            origins[value] = MAX(origins[value], origins[ir_arg(kernel, value, i)]);
    }
    return origins;
}

static void suspect_unreached(CheckContext *context) {
    const IrKernel *kernel = context->kernel;
    g_autofree IrObjectId *origins = find_surely_undefined(kernel);
    for (IrValue value = 1; value < kernel->inst_count; value++) {
        const IrInst *inst = &kernel->insts[value];
        bool branches = inst->op == IR_BRANCH || inst->op == IR_SWITCH;
        if (!branches && inst->op != IR_LOAD && inst->op != IR_STORE)
            continue;
        UndefinedUse use = branches ? USE_BRANCH : USE_ADDRESS;
        IrObjectId id = origins[ir_arg(kernel, value, 0)];
        if (id == 0 && inst->op == IR_STORE && inst->space == SPACE_GLOBAL) {
            id = origins[ir_arg(kernel, value, 1)];
            use = USE_STORE;
        }
        if (id == 0 || context->explained[id] || check_trial_reaching(context, value))
            continue;
        Finding *finding = report_use(context, SEVERITY_WARNING, value, id, use);
        finding->verdict = VERDICT_UNCONFIRMED;
        check_relate_calls(context, finding, value);
        context->explained[id] = true;
    }
}

void check_uninitialized(CheckContext *context) {
    static const FaultRules rules = {
        .kinds = 1 << EVENT_UNDEFINED,
        .weigh = weigh,
        .share_cause = faults_share_object,
        .report = report,
        .repeat = "it is used here too",
    };
    faults_report(context, &rules);
    suspect_unreached(context);
}
