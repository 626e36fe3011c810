// Decides whether a race that a run showed is the source's, or only follows from what was made up.
#include "checks/sync/data_race/race.h"

enum {
    BINNING_DEPTH = 8,
};

static unsigned control_of(const CheckContext *context, IrValue value) {
    return context->flow->blocks[inst_of(context, value)->block].traits;
}

// Rounding, dividing or shifting data sends many values to one place.
static bool bins_data(const Flow *flow, IrValue value, unsigned depth) {
    const IrInst *inst = &flow->kernel->insts[value];
    if (depth == 0 || !(flow->traits[value] & TRAIT_DATA) ||
        (!ir_op_is_pure(inst->op) && inst->op != IR_INDEX && inst->op != IR_OFFSET))
        return false;
    if (inst->op == IR_FTOS || inst->op == IR_FTOU ||
        (inst->op >= IR_UDIV && inst->op <= IR_SMOD) || inst->op == IR_LSHR || inst->op == IR_ASHR)
        return true;
    for (uint32_t i = 0; i < inst->arg_count; i++)
        if (bins_data(flow, ir_arg(flow->kernel, value, i), depth - 1))
            return true;
    return false;
}

// A place for each work-item: bins[id * count + bin].
static bool adds_own_id(const Flow *flow, IrValue pointer) {
    FlowPolynomial offset;
    flow_polynomial(flow, pointer, &offset);
    for (unsigned t = 0; t < offset.term_count; t++)
        for (unsigned f = 0; f < offset.terms[t].factor_count; f++)
            if ((flow->traits[offset.terms[t].factors[f]] & (TRAIT_LOCAL | TRAIT_GROUP)) &&
                !(flow->traits[offset.terms[t].factors[f]] & TRAIT_DATA))
                return true;
    return false;
}

// imageStore(bins, at, imageLoad(bins, at) + 1), where `at` is a bin of some data.
static bool updates_binned_texel(const CheckContext *context, const Event *event) {
    const IrKernel *kernel = context->kernel;
    if (inst_of(context, event->other)->op != IR_IMAGE_READ ||
        inst_of(context, event->inst)->op != IR_IMAGE_WRITE)
        return false;
    IrValue x = ir_arg(kernel, event->inst, 2);
    return context->flow->leaders[x] == context->flow->leaders[ir_arg(kernel, event->other, 2)] &&
           bins_data(context->flow, x, BINNING_DEPTH) &&
           (ir_arg(kernel, event->inst, 3) == IR_NONE ||
            !(context->flow->traits[ir_arg(kernel, event->inst, 3)] & TRAIT_LOCAL));
}

// Each work-item clears one counter, while others already count in whichever their data choose.
static bool clears_what_others_count(const CheckContext *context, IrValue store, IrValue atomic) {
    return inst_of(context, store)->op == IR_STORE && inst_of(context, atomic)->op == IR_ATOMIC &&
           inst_of(context, atomic)->kind == ATOMIC_UPDATE &&
           inst_of(context, ir_arg(context->kernel, store, 1))->op == IR_CONST &&
           !(operand_traits(context->flow, store) & TRAIT_DATA) && store < atomic;
}

// out[index[i]] is no race, since the indices may well differ. A histogram's cannot, and in local
// memory two different steps of an algorithm need a barrier whatever their indices are.
static bool stands_for_any_data(const CheckContext *context, const Fault *fault,
                                bool both_by_data) {
    const Event *event = fault->event;
    if (event->is_tolerated)
        return false;
    if (updates_binned_texel(context, event) ||
        clears_what_others_count(context, event->inst, event->other) ||
        clears_what_others_count(context, event->other, event->inst))
        return true;
    if (is_plain_update(context, event)) {
        IrValue pointer = ir_arg(context->kernel, event->inst, 0);
        return fault_has_few_places(context, event->inst) ||
               (bins_data(context->flow, pointer, BINNING_DEPTH) &&
                !adds_own_id(context->flow, pointer));
    }
    if (space_of(context, event) != SPACE_LOCAL || event->inst == event->other)
        return false;
    bool are_alike = inst_of(context, event->inst)->op == inst_of(context, event->other)->op;
    return !both_by_data || (!are_alike && !fault_was_passed(context, fault));
}

// Both accesses ran cleanly until an argument behind their addresses was changed.
static bool follows_from_variation(const CheckContext *context, const Fault *fault) {
    const Event *event = fault->event;
    Basis basis = fault->trial->basis;
    // Rows that overlap once width and height differ have the wrong one of the two as their pitch.
    if (basis == BASIS_LIKELIEST || basis == BASIS_DATA ||
        (basis == BASIS_OBLONG && event->inst == event->other &&
         (control_of(context, event->inst) & TRAIT_ARGUMENT)))
        return false;
    return (traits_of_both(context, event) & TRAIT_ARGUMENT) && fault_was_passed(context, fault) &&
           check_trial_reaching(context, event->other) != fault->trial;
}

// out[row] = a sum over the group: a launch with one group for each row lacks the other group.
// Nor need a launch have a third dimension that the address ignores.
static bool needs_one_group_per_row(const CheckContext *context, const Fault *fault) {
    const Event *event = fault->event;
    unsigned traits = traits_of_both(context, event);
    if (event->same_group || !(traits & TRAIT_GROUP) || fault->trial->launch->global_stated ||
        is_plain_update(context, event))
        return false;
    for (unsigned d = 0; d < 3; d++)
        if (event->item.group[d] != event->other_item.group[d] && !(traits & TRAIT_GROUP_X << d) &&
            (d == 2 || ((traits | control_of(context, event->inst)) & TRAIT_LOCAL_X << d)))
            return true;
    return false;
}

// The kernel asks about groups, or gathers the whole launch's results with an atomic.
static bool expects_groups(const CheckContext *context, const Event *event) {
    const IrKernel *kernel = context->kernel;
    bool gathers = inst_of(context, event->inst)->op == IR_ATOMIC ||
                   inst_of(context, event->other)->op == IR_ATOMIC;
    return uses_builtin(kernel, BUILTIN_GROUP_ID) || uses_builtin(kernel, BUILTIN_GROUP_COUNT) ||
           (gathers && uses_builtin(kernel, BUILTIN_GLOBAL_ID));
}

// id + (id & mask): few masks make sense, and no search is likely to hit on one.
static bool is_masked_by_argument(const CheckContext *context, IrValue access) {
    const IrKernel *kernel = context->kernel;
    FlowPolynomial offset;
    flow_polynomial(context->flow, ir_arg(kernel, access, 0), &offset);
    for (unsigned t = 0; t < offset.term_count; t++) {
        IrValue factor = offset.terms[t].factors[0];
        for (uint32_t i = 0; i < 2 && kernel->insts[factor].op == IR_AND; i++)
            if (kernel->insts[ir_arg(kernel, factor, i)].op == IR_LOAD &&
                context->flow->traits[ir_arg(kernel, factor, i)] == TRAIT_ARGUMENT)
                return true;
    }
    return false;
}

// What the race hinges on; NULL if the source alone makes it.
static const char *condition_of(const CheckContext *context, const Fault *fault) {
    const Event *event = fault->event;
    if (space_of(context, event) == SPACE_GLOBAL && (event->taint & TAINT_ARGUMENT) &&
        is_masked_by_argument(context, event->inst))
        return "this depends on a mask among the arguments, which kcheck made up";
    bool is_result = space_of(context, event) == SPACE_GLOBAL &&
                     fault_object(context, event->object) &&
                     fault->trial->run->read[event->object].high == 0;
    // if (matches) winner = id;
    if (event->inst == event->other && (is_result || space_of(context, event) == SPACE_LOCAL) &&
        (control_of(context, event->inst) & TRAIT_DATA) &&
        launch_makes_up_data(context->flow, fault->trial))
        return "this happens if the data let several work-items get here";
    if (is_result && !event->same_group && !fault->trial->launch->global_stated &&
        !(traits_of_both(context, event) & TRAIT_GROUP) && !expects_groups(context, event))
        return "this happens if the launch has more than one group";
    return NULL;
}

void race_weigh(const CheckContext *context, Fault *fault) {
    const Event *event = fault->event;
    if (fault_is_explained(context, event->object))
        return;
    bool later_by_data = fault_rests_on_data(context, fault, event->inst);
    bool earlier_by_data = fault_rests_on_data(context, fault, event->other);
    if (later_by_data || earlier_by_data) {
        fault->condition = "this happens if the data lead two work-items to the same element";
        if (stands_for_any_data(context, fault, later_by_data && earlier_by_data))
            fault->weight = WEIGHT_WARNING;
    } else if (!follows_from_variation(context, fault) &&
               !needs_one_group_per_row(context, fault)) {
        fault->condition = event->is_tolerated ? NULL : condition_of(context, fault);
        fault->weight = event->is_tolerated || fault->condition ? WEIGHT_NOTE : WEIGHT_WARNING;
    }
}
