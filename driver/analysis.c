#include "driver/analysis.h"

#include "base/error.h"
#include "driver/fold.h"

#define DEFAULT_STEPS UINT64_C(24000000)        // for each kernel
#define STATED_LAUNCH_STEPS UINT64_C(200000000) // the same, where the user gave the global size
#define GOOD_COVERAGE 0.8 // below it, any run that was cut short is worth a remark
#define DEFAULT_CHECK_MEMORY (UINT64_C(512) << 20)

enum {
    // A long kernel gets enough steps for this many work-items to pass through all of it.
    STEPS_PER_INSTRUCTION = 512,
    RERUNS_IN_BUDGET = 4,
};

typedef struct {
    const Source *source;
    const AnalysisOptions *options;
    Analysis *analysis;
    IrModule *module;
    FileFacts *file;
    bool *matched; // per launch fact
} Job;

// The first error is the one to tell.
static void fail(Job *job, GError *error) {
    if (job->analysis->error)
        g_error_free(error);
    else
        job->analysis->error = error;
}

static void report_compile_errors(const Job *job) {
    const GArray *errors = job->source->errors;
    for (unsigned i = 0; i < errors->len; i++) {
        const CompileError *error = &g_array_index(errors, CompileError, i);
        Finding *finding =
            finding_new(error->about_constant_cast ? "constant-pointer" : "compile-error",
                        SEVERITY_ERROR, error->at, error->message);
        if (error->hint)
            finding_help(finding, "%s", error->hint);
        g_ptr_array_add(job->analysis->findings, finding);
    }
}

static const IrFunction *kernel_function(const IrModule *module, uint32_t index) {
    return &module->functions[module->kernels[index]];
}

static bool is_chosen(const Job *job, uint32_t index) {
    return !job->options->kernel ||
           g_str_equal(job->options->kernel, kernel_function(job->module, index)->name);
}

static bool check_choice(const Job *job, GError **error) {
    unsigned chosen = 0;
    g_autoptr(GString) names = g_string_new(NULL);
    for (uint32_t i = 0; job->module && i < job->module->kernel_count; i++) {
        chosen += is_chosen(job, i);
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "",
                               kernel_function(job->module, i)->name);
    }
    if (chosen == 0 && job->options->kernel && job->options->unmatched) {
        g_ptr_array_add(job->options->unmatched, (void *)job->options->kernel);
        return true;
    }
    if (chosen == 0 && job->options->kernel)
        g_set_error(error, ERROR_DOMAIN, ERROR_INPUT, "there is no kernel '%s'; the file has %s",
                    job->options->kernel, names->len ? names->str : "none");
    else if (chosen == 0 && job->options->single_launch)
        g_set_error(error, ERROR_DOMAIN, ERROR_INPUT, "the file has no kernel to run");
    else if (chosen > 1 && job->options->single_launch)
        g_set_error(error, ERROR_DOMAIN, ERROR_INPUT, "choose a kernel with --kernel: %s",
                    names->str);
    else
        return true;
    return false;
}

static IrBuildOptions build_options(const Job *job, uint32_t index) {
    IrBuildOptions options = {.max_instructions = job->options->max_instructions};
    launch_stated_group_size(job->source, kernel_function(job->module, index)->name,
                             job->options->facts, job->options->fact_count, options.group_size);
    return options;
}

static char *describe_stop(const IrKernel *kernel, const Run *run) {
    if (run->status == RUN_OUT_OF_STEPS)
        return g_strdup("it used up its steps (--max-steps)");
    if (run->status == RUN_OUT_OF_MEMORY)
        return g_strdup("it used up its memory (--max-memory)");
    if (run->status != RUN_UNSUPPORTED)
        return NULL;
    const IrInst *inst = &kernel->insts[run->stopped_at];
    const IrSite *site = &kernel->sites[inst->site];
    return g_strdup_printf("kcheck cannot run %s, at line %u",
                           site->spelling ? site->spelling : ir_op_name(inst->op), site->at.line);
}

static void summarise(const CheckContext *context, KernelSummary *summary) {
    const IrKernel *kernel = context->kernel;
    const Run *stopped = NULL;
    bool finished = false;
    uint32_t visited = 0;
    for (unsigned i = 0; i < context->trials->len; i++) {
        const Run *run = ((const Trial *)context->trials->pdata[i])->run;
        finished |= run->status == RUN_FINISHED;
        summary->ran |= run->status != RUN_UNSUPPORTED && run->block_visits[0] > 0;
        if (run->status != RUN_FINISHED && (!stopped || run->status == RUN_UNSUPPORTED))
            stopped = run;
    }
    for (IrBlockId block = 0; block < kernel->block_count; block++)
        visited += check_trial_reaching(context, MAX(kernel->blocks[block].first, 1)) != NULL;
    summary->launches = context->trials->len;
    summary->coverage = (double)visited / kernel->block_count;
    if (stopped &&
        (!finished || stopped->status == RUN_UNSUPPORTED || summary->coverage < GOOD_COVERAGE))
        summary->remark = describe_stop(kernel, stopped);
    if (!summary->remark)
        summary->remark = g_strdup(context->left_out);
}

static uint64_t step_budget(const Job *job, const CheckContext *context, const Launch *launch) {
    if (job->options->max_steps != 0)
        return job->options->max_steps;
    return MAX(launch->global_stated ? STATED_LAUNCH_STEPS : DEFAULT_STEPS,
               (uint64_t)context->kernel->inst_count * STEPS_PER_INSTRUCTION);
}

// A launch that the user spells out runs to its end.
static bool run_once(const Job *job, CheckContext *context, const Launch *given, GError **error) {
    const RunHooks *hooks = job->options->single_launch;
    Launch *launch = launch_copy(given);
    RunOptions options = {.max_steps = job->options->max_steps,
                          .max_memory = job->options->max_memory};
    if (!hooks->before(hooks->context, context->kernel, launch, &options, error)) {
        launch_free(launch);
        return false;
    }
    if (!launch->global_stated && options.max_steps == 0)
        options.max_steps = STATED_LAUNCH_STEPS;
    launch_complete(launch, context->flow);
    Trial *trial = g_new0(Trial, 1);
    *trial = (Trial){.launch = launch, .run = interp_run(context->program, launch, &options)};
    g_ptr_array_add(context->trials, trial);
    context->max_memory = options.max_memory;
    if (!hooks->after(hooks->context, context->kernel, trial, error))
        return false;
    g_autofree char *reason = describe_stop(context->kernel, trial->run);
    if (reason && trial->run->status != RUN_OUT_OF_STEPS)
        g_set_error(error, ERROR_DOMAIN, ERROR_LIMIT, "the run stopped: %s", reason);
    return !reason || trial->run->status == RUN_OUT_OF_STEPS;
}

static bool run_trials(const Job *job, CheckContext *context, GError **error) {
    Launch *launch = launch_new(context->kernel);
    bool ok = launch_apply_facts(launch, context->kernel, job->options->facts,
                                 job->options->fact_count, job->matched, error);
    RunOptions limits = {.max_steps = step_budget(job, context, launch),
                         .max_memory = job->options->max_memory ? job->options->max_memory
                                                                : DEFAULT_CHECK_MEMORY};
    context->max_steps =
        launch->global_stated ? limits.max_steps : limits.max_steps / RERUNS_IN_BUDGET + 1;
    context->max_memory = limits.max_memory;
    if (ok && context->single_launch && !context->program) {
        g_set_error(error, ERROR_DOMAIN, ERROR_LIMIT, "kcheck runs groups of at most %d work-items",
                    LAUNCH_MAX_GROUP_SIZE);
        ok = false;
    } else if (ok && context->single_launch) {
        ok = run_once(job, context, launch, error);
    } else if (ok && context->program) {
        g_ptr_array_unref(context->trials);
        context->trials = launch_explore(context->program, context->flow, launch, &limits);
    }
    launch_free(launch);
    return ok;
}

static bool is_selected(const Job *job, const char *check) {
    return !job->options->checks || g_strv_contains(job->options->checks, check);
}

static void run_checks(const Job *job, CheckContext *context) {
    context->explained = g_new0(bool, context->kernel->object_count);
    for (size_t i = 0; i < check_count; i++) {
        context->check = check_table[i].name;
        context->is_named = job->options->checks != NULL;
        if (is_selected(job, context->check))
            check_table[i].run(context);
    }
    g_clear_pointer(&context->explained, g_free);
}

static bool group_fits(const IrKernel *kernel) {
    const uint32_t *size = kernel->required_size;
    return (double)MAX(size[0], 1) * MAX(size[1], 1) * MAX(size[2], 1) <= LAUNCH_MAX_GROUP_SIZE;
}

// A shader's arrays and loops may follow its group size, so a guess at that needs a new build.
static IrKernel *build_kernel(const Job *job, uint32_t index, IrBuildOptions *options,
                              GError **error) {
    IrKernel *kernel = ir_kernel_build(job->module, index, options, error);
    if (!kernel || !kernel->wants_group_size)
        return kernel;
    Flow *flow = flow_analyse(kernel);
    launch_guess_group_size(flow, options->group_size);
    flow_free(flow);
    ir_kernel_free(kernel);
    return ir_kernel_build(job->module, index, options, error);
}

static bool analyse_kernel(const Job *job, uint32_t index, KernelSummary *summary, GError **error) {
    IrBuildOptions options = build_options(job, index);
    IrKernel *kernel = build_kernel(job, index, &options, error);
    if (!kernel)
        return false;
    Flow *flow = flow_analyse(kernel);
    bool wants_run = !job->options->no_run || job->options->single_launch;
    Program *program = wants_run && group_fits(kernel) ? program_new(flow) : NULL;
    if (wants_run && !program)
        summary->remark =
            g_strdup_printf("its groups have more than %d work-items", LAUNCH_MAX_GROUP_SIZE);
    CheckContext context = {
        .file = job->file,
        .source = job->source,
        .module = job->module,
        .targets = job->options->targets,
        .kernel_index = index,
        .build_options = options,
        .kernel = kernel,
        .flow = flow,
        .program = program,
        .trials = g_ptr_array_new_with_free_func((GDestroyNotify)trial_free),
        .single_launch = job->options->single_launch != NULL,
        .findings = job->analysis->findings,
    };
    bool ok = run_trials(job, &context, error);
    run_checks(job, &context);
    summarise(&context, summary);
    g_ptr_array_unref(context.trials);
    g_clear_pointer(&program, program_free);
    flow_free(flow);
    ir_kernel_free(kernel);
    return ok;
}

static void analyse_kernels(Job *job) {
    g_autoptr(GHashTable) guarding = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) unread = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    job->file = &(FileFacts){guarding, unread};
    for (uint32_t i = 0; job->module && i < job->module->kernel_count; i++) {
        if (!is_chosen(job, i))
            continue;
        const IrFunction *function = kernel_function(job->module, i);
        KernelSummary summary = {.name = g_strdup(function->name), .at = function->at};
        GError *error = NULL;
        if (!analyse_kernel(job, i, &summary, &error)) {
            if (!summary.remark)
                summary.remark = g_strdup(error->message);
            g_prefix_error(&error, "kernel '%s': ", function->name);
            fail(job, error);
        }
        g_array_append_val(job->analysis->kernels, summary);
    }
    job->file = NULL;
}

// A misspelt name would otherwise leave the user believing in a launch that never ran.
static void check_facts_matched(Job *job) {
    for (size_t i = 0; i < job->options->fact_count; i++) {
        const LaunchFact *fact = &job->options->facts[i];
        if (job->matched[i] || fact->kernel)
            continue;
        if (job->options->unmatched)
            g_ptr_array_add(job->options->unmatched, (void *)fact->value);
        else if (job->analysis->kernels->len > 0)
            fail(job, g_error_new(ERROR_DOMAIN, ERROR_INPUT,
                                  "--%s %s: no kernel takes anything by that name", fact->option,
                                  fact->value));
    }
}

static bool read_module(Job *job, GError **error) {
    if (job->source->words) {
        job->module = ir_module_read(job->source, job->options->specialisations, error);
        if (!job->module)
            return false;
    }
    return check_choice(job, error);
}

static void clear_summary(void *data) {
    KernelSummary *summary = data;
    g_free(summary->name);
    g_free(summary->remark);
}

Analysis *analysis_run(const Source *source, const AnalysisOptions *options) {
    Analysis *analysis = g_new0(Analysis, 1);
    analysis->kernels = g_array_new(false, false, sizeof(KernelSummary));
    g_array_set_clear_func(analysis->kernels, clear_summary);
    analysis->findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
    g_autofree bool *matched = g_new0(bool, options->fact_count + 1);
    Job job = {.source = source, .options = options, .analysis = analysis, .matched = matched};
    report_compile_errors(&job);
    if (source->errors->len == 0 && read_module(&job, &analysis->error)) {
        analyse_kernels(&job);
        check_facts_matched(&job);
    }
    fold_findings(analysis->findings, source->path);
    for (unsigned i = 0; i < analysis->kernels->len; i++)
        g_array_index(analysis->kernels, KernelSummary, i).at.file = source->path;
    g_clear_pointer(&job.module, ir_module_free);
    return analysis;
}

void analysis_free(Analysis *analysis) {
    g_array_unref(analysis->kernels);
    g_ptr_array_unref(analysis->findings);
    g_clear_error(&analysis->error);
    g_free(analysis);
}

bool analysis_emit_ir(const Source *source, const AnalysisOptions *options, GString *out,
                      GError **error) {
    Job job = {.source = source, .options = options};
    bool ok = read_module(&job, error);
    for (uint32_t i = 0; ok && job.module && i < job.module->kernel_count; i++) {
        if (!is_chosen(&job, i))
            continue;
        IrBuildOptions build = build_options(&job, i);
        IrKernel *kernel = ir_kernel_build(job.module, i, &build, error);
        ok = kernel && ir_validate(kernel, error);
        if (kernel)
            ir_print(kernel, out);
        else
            g_prefix_error(error, "kernel '%s': ", kernel_function(job.module, i)->name);
        g_clear_pointer(&kernel, ir_kernel_free);
    }
    g_clear_pointer(&job.module, ir_module_free);
    return ok;
}
