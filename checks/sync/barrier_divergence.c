// barrier-divergence: a barrier or a group operation that only some of its work-items reach.
#include "checks/core/faults.h"

enum {
    MAX_CONTROLLERS = 256,
};

// The nearest branch above the instruction whose condition differs between work-items.
static IrValue parting_branch(const CheckContext *context, IrValue inst) {
    const IrKernel *kernel = context->kernel;
    IrBlockId queue[MAX_CONTROLLERS] = {kernel->insts[inst].block};
    for (unsigned next = 0, length = 1; next < length; next++) {
        uint32_t count;
        const IrBlockId *controllers = flow_controllers(context->flow, queue[next], &count);
        for (uint32_t i = 0; i < count && length < MAX_CONTROLLERS; i++) {
            IrValue branch = ir_terminator(kernel, controllers[i]);
            if (kernel->insts[branch].arg_count > 0 &&
                (flow_traits_at(context->flow, ir_arg(kernel, branch, 0), controllers[i]) &
                 TRAIT_LOCAL))
                return branch;
            queue[length++] = controllers[i];
        }
    }
    return IR_NONE;
}

static const char *name_of(const CheckContext *context, IrValue inst) {
    const IrKernel *kernel = context->kernel;
    const char *spelling = kernel->sites[kernel->insts[inst].site].spelling;
    if (spelling && kernel->insts[inst].op != IR_BARRIER)
        return spelling;
    return kernel->insts[inst].op == IR_BARRIER ? "barrier" : "group operation";
}

static const char *scope_of(const CheckContext *context, IrValue inst) {
    return context->kernel->insts[inst].scope == SCOPE_SUBGROUP ? "subgroup" : "group";
}

static Finding *report_at(CheckContext *context, Severity severity, IrValue inst) {
    Finding *finding = check_report(context, severity, fault_position(context, inst),
                                    "only some work-items of a %s reach this %s",
                                    scope_of(context, inst), name_of(context, inst));
    IrValue branch = parting_branch(context, inst);
    if (branch != IR_NONE) {
        IrValue condition = ir_arg(context->kernel, branch, 0);
        bool own_place = ir_position(context->kernel, branch).line != 0;
        finding_relate(finding, check_position(context, own_place ? branch : condition, NULL),
                       "the work-items part at this branch");
    }
    finding_help(finding,
                 "let every work-item reach it: guard the work with the condition, and "
                 "keep the %s outside",
                 name_of(context, inst));
    for (IrObjectId id = 1; id < context->kernel->object_count && severity != SEVERITY_NOTE; id++)
        context->explained[id] |= context->kernel->objects[id].space != SPACE_PRIVATE;
    return finding;
}

static void weigh(const CheckContext *context, Fault *fault) {
    IrValue branch = parting_branch(context, fault->event->inst);
    unsigned traits = branch ? context->flow->traits[ir_arg(context->kernel, branch, 0)] : 0;
    fault->weight = WEIGHT_WARNING;
    // An argument was set for another branch's sake, and the source says nothing of it here.
    if (fault->trial->basis == BASIS_BRANCH && (traits & TRAIT_ARGUMENT) &&
        fault_was_passed(context, fault)) {
        fault->weight = WEIGHT_NOTE;
        fault->condition = "this depends on the arguments";
    }
}

static bool share_cause(const CheckContext *context, const Event *a, const Event *b) {
    const IrKernel *kernel = context->kernel;
    return a->other == b->inst ||
           parting_branch(context, a->inst) == parting_branch(context, b->inst) ||
           position_compare(ir_position(kernel, a->inst), ir_position(kernel, b->inst)) == 0 ||
           a->inst < b->inst; // items that have parted are out of step at every later barrier
}

static Finding *report(CheckContext *context, const Fault *fault) {
    const Event *event = fault->event;
    g_autoptr(Arena) arena = arena_new();
    Finding *finding = report_at(context, fault_severity(fault), event->inst);
    if (event->other != IR_NONE)
        finding_relate(finding, fault_position(context, event->other), "others wait here instead");
    check_confirm(context, finding, fault->trial->launch,
                  "%u of %u arrived: work-item %s did, and work-item %s %s", event->arrived,
                  event->expected, fault_item(arena, fault, &event->item),
                  fault_item(arena, fault, &event->other_item),
                  event->other != IR_NONE ? "waited elsewhere" : "went past it");
    return finding;
}

// A barrier that no run reached, under a branch on ids.
static void suspect_unreached(CheckContext *context) {
    const IrKernel *kernel = context->kernel;
    for (IrValue value = 1; value < kernel->inst_count; value++) {
        const IrInst *inst = &kernel->insts[value];
        if (inst->op != IR_BARRIER || inst->scope < SCOPE_GROUP ||
            !(context->flow->blocks[inst->block].traits & TRAIT_LOCAL) ||
            check_trial_reaching(context, value))
            continue;
        IrValue branch = parting_branch(context, value);
        if (branch == IR_NONE || check_trial_reaching(context, branch) ||
            (context->flow->traits[ir_arg(kernel, branch, 0)] &
             (TRAIT_DATA | TRAIT_ATOMIC | TRAIT_SUBGROUP)))
            continue;
        Finding *finding = report_at(context, SEVERITY_WARNING, value);
        finding->verdict = VERDICT_UNCONFIRMED;
        check_relate_calls(context, finding, value);
        return;
    }
}

void check_barrier_divergence(CheckContext *context) {
    static const FaultRules rules = {
        .kinds = 1 << EVENT_DIVERGENCE,
        .weigh = weigh,
        .share_cause = share_cause,
        .report = report,
        .repeat = "only some reach this one too",
    };
    unsigned before = context->findings->len;
    faults_report(context, &rules);
    if (context->findings->len == before)
        suspect_unreached(context);
}
