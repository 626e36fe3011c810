// division-by-zero: of integers, and of floats where the zero comes from ids or constants and the
// infinity or NaN reaches a buffer.
#include "checks/core/faults.h"

static bool is_tested_for_zero(const Flow *flow, IrValue divisor) {
    const IrKernel *kernel = flow->kernel;
    for (IrValue value = 1; value < kernel->inst_count; value++) {
        if (kernel->insts[value].op != IR_EQ && kernel->insts[value].op != IR_NE)
            continue;
        const IrInst *other = &kernel->insts[ir_arg(kernel, value, 1)];
        if (flow->leaders[ir_arg(kernel, value, 0)] == flow->leaders[divisor] &&
            other->op == IR_CONST && other->imm == 0)
            return true;
    }
    return false;
}

static void weigh(const CheckContext *context, Fault *fault) {
    const Event *event = fault->event;
    unsigned traits = operand_traits(context->flow, event->inst);
    fault->condition = "this rests on made-up contents or arguments";
    // A count of the elements that passed a test is 0 by the source's own branch.
    bool is_count = event->kind == EVENT_DIVISION_BY_ZERO && event->taint == 0;
    if (!is_count && fault_rests_on_data(context, fault, event->inst)) {
        if (event->kind == EVENT_DIVISION_BY_ZERO &&
            is_tested_for_zero(context->flow, ir_arg(context->kernel, event->inst, 1)))
            fault->weight = WEIGHT_WARNING;
        return;
    }
    bool made_up =
        (event->taint & TAINT_ARGUMENT) || ((traits & TRAIT_ARGUMENT) && !context->single_launch &&
                                            event->kind == EVENT_FLOAT_DIVISION_BY_ZERO);
    // Such as get_num_groups(0) - 1, in a launch of one group.
    made_up |= (traits & TRAIT_SIZES) && !(traits & (TRAIT_LOCAL | TRAIT_GROUP)) &&
               !fault->trial->launch->global_stated;
    if (!made_up) {
        fault->weight = WEIGHT_WARNING;
    } else if (fault->trial->basis == BASIS_BRANCH && traits == TRAIT_ARGUMENT &&
               event->kind == EVENT_DIVISION_BY_ZERO) {
        const IrKernel *kernel = context->kernel;
        bool is_argument = kernel->insts[ir_arg(kernel, event->inst, 1)].op == IR_LOAD;
        fault->weight = is_argument && fault_was_passed(context, fault) ? WEIGHT_NOTE : WEIGHT_NONE;
        fault->condition =
            "this happens if the argument is 0, a case that the source tests for elsewhere";
    } else if (fault->trial->basis == BASIS_LIKELIEST && (traits & (TRAIT_LOCAL | TRAIT_GROUP)) &&
               event->kind == EVENT_DIVISION_BY_ZERO) {
        fault->weight = WEIGHT_WARNING;
    }
}

static bool share_cause(const CheckContext *context, const Event *a, const Event *b) {
    const IrKernel *kernel = context->kernel;
    return ir_arg(kernel, a->inst, 1) == ir_arg(kernel, b->inst, 1) ||
           position_compare(ir_position(kernel, a->inst), ir_position(kernel, b->inst)) == 0;
}

static Finding *report(CheckContext *context, const Fault *fault) {
    const Event *event = fault->event;
    g_autoptr(Arena) arena = arena_new();
    const char *item = fault_item(arena, fault, &event->item);
    Position at = fault_position(context, event->inst);
    Finding *finding;
    if (event->kind == EVENT_DIVISION_BY_ZERO) {
        finding = check_report(context, fault_severity(fault), at,
                               "integer division by zero, whose result differs between devices");
        check_confirm(context, finding, fault->trial->launch, "the divisor was 0 in work-item %s",
                      item);
    } else {
        Event store = {.inst = event->other, .object = event->object};
        const char *name = fault_object_name(arena, context, &store);
        finding = check_report(context, fault_severity(fault), at,
                               "division by zero, whose infinity or NaN is stored in %s", name);
        finding_relate(finding, fault_position(context, event->other), "the result is stored here");
        check_confirm(context, finding, fault->trial->launch,
                      "work-item %s stored a value that is not finite, after a divisor of 0", item);
    }
    finding_help(finding, "test the divisor first, or keep it away from 0");
    return finding;
}

void check_division_by_zero(CheckContext *context) {
    static const FaultRules rules = {
        .kinds = 1 << EVENT_DIVISION_BY_ZERO | 1 << EVENT_FLOAT_DIVISION_BY_ZERO,
        .weigh = weigh,
        .share_cause = share_cause,
        .report = report,
        .repeat = "this has the same divisor",
    };
    faults_report(context, &rules);
}
