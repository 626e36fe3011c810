// Constants are folded, so only another build can show what rests on one.
#include "checks/core/placeholders.h"

static bool is_on_line(const IrKernel *kernel, IrValue inst, Position at) {
    Position own = ir_position(kernel, inst);
    return own.line == at.line && g_strcmp0(own.file, at.file) == 0;
}

static bool runs_cleanly(const IrKernel *kernel, const Run *run, Position at) {
    for (unsigned i = 0; i < run->events->len; i++) {
        const Event *event = &g_array_index(run->events, Event, i);
        if (is_on_line(kernel, event->inst, at) || is_on_line(kernel, event->other, at))
            return false;
    }
    for (IrValue value = 1; value < kernel->inst_count && run->status == RUN_FINISHED; value++)
        if (run->block_visits[kernel->insts[value].block] > 0 && is_on_line(kernel, value, at))
            return true;
    return false;
}

// The launch was made for the first build.
static bool takes_same_launch(const IrKernel *first, const IrKernel *second) {
    bool same =
        first->object_count == second->object_count &&
        memcmp(first->required_size, second->required_size, sizeof first->required_size) == 0;
    for (IrObjectId id = 1; same && id < first->object_count; id++)
        same = first->objects[id].space == second->objects[id].space &&
               first->objects[id].storage == second->objects[id].storage;
    return same;
}

static bool is_mended_by(const CheckContext *context, const Fault *fault, uint32_t placeholder) {
    IrBuildOptions options = context->build_options;
    options.placeholder = placeholder;
    IrKernel *kernel = ir_kernel_build(context->module, context->kernel_index, &options, NULL);
    if (!kernel)
        return false;
    bool is_mended = false;
    if (takes_same_launch(context->kernel, kernel)) {
        Flow *flow = flow_analyse(kernel);
        Program *program = program_new(flow);
        RunOptions limits = {.max_steps = context->max_steps, .max_memory = context->max_memory};
        Run *run = interp_run(program, fault->trial->launch, &limits);
        is_mended = runs_cleanly(kernel, run, ir_position(context->kernel, fault->event->inst));
        run_free(run);
        program_free(program);
        flow_free(flow);
    }
    ir_kernel_free(kernel);
    return is_mended;
}

bool fault_follows_placeholder(const CheckContext *context, const Fault *fault) {
    static const uint32_t others[] = {2, 64};
    for (size_t i = 0; i < G_N_ELEMENTS(others) && context->kernel->has_placeholder; i++)
        if (is_mended_by(context, fault, others[i]))
            return true;
    return false;
}
