// One job from start to end: read, compile, analyse, suppress, report.
#include "driver/worker/task.h"

#include "base/error.h"
#include "commands/contract/report.h"
#include "commands/layout/report.h"
#include "driver/worker/merge.h"
#include "driver/worker/plan.h"
#include "driver/worker/report.h"
#include "driver/worker/suppress.h"

#include <errno.h>
#include <unistd.h>

typedef struct {
    const Request *request;
    volatile Stage *stage;
    FilePlan plan;
    TargetSet *targets;
    RunSession *run; // NULL unless the task is a run
    Source *with_all_features;
    Builds builds;
    const Source *source; // the one of those that stands for the file
    Reply reply;
    GString *output;
} Task;

// Under `kcheck run` every build runs, but only one prints and saves its buffers.
static Analysis *analyse_build(const Task *task, const Compilation *build, bool shown) {
    AnalysisOptions options = task->plan.analysis;
    options.targets = build->variant->targets;
    RunRequest silent = {.prints = (const char *const[]){"none", NULL}, .progress_fd = -1};
    RunSession *hidden =
        task->run && !shown ? run_session_new(task->request->path, &silent, NULL) : NULL;
    if (task->run)
        run_session_attach(hidden ? hidden : task->run, &options);
    Analysis *analysis = analysis_run(build->source, &options);
    // Code for one vendor may hold what cannot run, such as assembly. The kernel's remark says so.
    if (hidden && !task->targets->named &&
        g_error_matches(analysis->error, ERROR_DOMAIN, ERROR_LIMIT))
        g_clear_error(&analysis->error);
    g_clear_pointer(&hidden, run_session_free);
    for (unsigned i = 0; build->remark && i < analysis->kernels->len; i++) {
        KernelSummary *kernel = &g_array_index(analysis->kernels, KernelSummary, i);
        g_autofree char *own = kernel->remark;
        kernel->remark = g_strjoin("; ", build->remark, own, NULL);
    }
    return analysis;
}

// Targets that define the source's macros otherwise see other code, and are judged on it.
static Analysis *analyse(const Task *task) {
    const char *kernel = task->plan.analysis.kernel;
    g_autoptr(GPtrArray) builds = g_ptr_array_new();
    for (unsigned i = 0; i < task->builds.list->len; i++)
        if (!kernel || !builds_remove(&task->builds, builds_at(&task->builds, i), kernel))
            g_ptr_array_add(builds, (void *)builds_at(&task->builds, i));
    if (builds->len == 0) // and the analysis says that there is no such kernel
        g_ptr_array_add(builds, (void *)builds_at(&task->builds, 0));
    g_autoptr(GPtrArray) analyses = g_ptr_array_new_with_free_func((GDestroyNotify)analysis_free);
    for (unsigned i = 0; i < builds->len; i++)
        g_ptr_array_add(analyses, analyse_build(task, builds->pdata[i], i == 0));
    merge_variants(analyses, builds);
    return g_ptr_array_steal_index(analyses, 0);
}

static void collect_run(Task *task) {
    json_t *run = task->plan.run.json ? run_session_json(task->run) : NULL;
    if (run)
        json_object_set_new(task->reply.report, "run", run);
    report_hints(&task->reply, run_session_hints(task->run));
    if (!task->plan.run.json) {
        const GString *text = run_session_text(task->run);
        g_string_append_len(task->output, text->str, (gssize)text->len);
    }
}

static void check(Task *task, GError **error) {
    Analysis *analysis = analyse(task);
    report_file(&task->reply, task->source, task->targets, analysis);
    json_t *removed = builds_removed_kernels(&task->builds, task->plan.analysis.kernel);
    if (removed)
        json_object_set_new(reply_file(&task->reply), "removed_kernels", removed);
    unsigned suppressed = suppress_findings(analysis, task->source, task->request);
    report_findings(&task->reply, task->source, task->request, analysis->findings, suppressed);
    report_unmatched(&task->reply, task->plan.analysis.unmatched);
    if (task->run)
        collect_run(task);
    if (analysis->error)
        g_propagate_error(error, g_error_copy(analysis->error));
    analysis_free(analysis);
}

static bool lists_kernel(const Analysis *analysis, const char *name) {
    for (unsigned i = 0; i < analysis->kernels->len; i++)
        if (g_str_equal(g_array_index(analysis->kernels, KernelSummary, i).name, name))
            return true;
    return false;
}

static void adopt_kernels(Analysis *into, const Analysis *from) {
    for (unsigned i = 0; i < from->kernels->len; i++) {
        KernelSummary kernel = g_array_index(from->kernels, KernelSummary, i);
        if (lists_kernel(into, kernel.name))
            continue;
        kernel.name = g_strdup(kernel.name);
        kernel.remark = g_strdup(kernel.remark);
        g_array_append_val(into->kernels, kernel);
    }
}

// Each build is proved, and the one that stands for the file comes last.
static void prove(Task *task, GError **error) {
    Contracts *contracts =
        contracts_new((unsigned)settings_amount(task->request->settings, "variant", 0));
    AnalysisOptions options = task->plan.analysis;
    options.targets = task->targets;
    options.take_contract = contracts_take;
    options.contract_context = contracts;
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func((GDestroyNotify)analysis_free);
    for (unsigned i = 0; i < task->builds.list->len; i++)
        if (builds_at(&task->builds, i)->source != task->source)
            g_ptr_array_add(others, analysis_run(builds_at(&task->builds, i)->source, &options));
    contracts_begin_last(contracts,
                         task->request->task == KCHECK_TASK_CONTRACT_C ? task->output : NULL);
    Analysis *analysis = analysis_run(task->source, &options);
    for (unsigned i = 0; i < others->len; i++)
        adopt_kernels(analysis, others->pdata[i]);
    report_file(&task->reply, task->source, task->targets, analysis);
    report_contracts(&task->reply, contracts_by_name(contracts));
    report_unmatched(&task->reply, task->plan.analysis.unmatched);
    if (analysis->error)
        g_propagate_error(error, g_error_copy(analysis->error));
    contracts_free(contracts);
    analysis_free(analysis);
}

static void emit(Task *task, GError **error) {
    const Source *source = task->source;
    AnalysisOptions options = task->plan.analysis;
    options.targets = task->targets;
    KcheckTask kind = task->request->task;
    if (kind == KCHECK_TASK_LAYOUT || kind == KCHECK_TASK_LAYOUT_C)
        layout_report(source, options.specialisations, kind == KCHECK_TASK_LAYOUT_C, task->output,
                      error);
    else if (kind == KCHECK_TASK_LAYOUT_JSON)
        layout_report_json(source, options.specialisations, task->reply.report, error);
    else if (!source->words)
        g_set_error(error, ERROR_DOMAIN, ERROR_INPUT, "there is no kernel to emit");
    else if (kind == KCHECK_TASK_EMIT_IR)
        analysis_emit_ir(source, &options, task->output, error);
    else if (kind == KCHECK_TASK_EMIT_MODEL)
        analysis_emit_model(source, &options, task->output, error);
    else
        g_string_append_len(task->output, (const char *)source->words,
                            (gssize)(source->word_count * sizeof *source->words));
}

static void list_targets(Task *task, GError **error) {
    const char *const *names = task->plan.target_names;
    task->targets = names ? target_set_load(names, error) : target_set_builtin();
    if (task->targets)
        target_set_describe(task->targets, names != NULL, task->output);
}

static bool load(Task *task, GError **error) {
    const char *path = task->request->path;
    task->targets = target_set_load(task->plan.target_names, error);
    if (!task->targets)
        return false;
    if (task_is_run(task->request->task)) {
        task->run = run_session_new(path, &task->plan.run, error);
        if (!task->run)
            return false;
        path = run_session_source(task->run);
        // A .sim file's program is OpenCL C under any name.
        if (run_is_sim_file(task->request->path) && !task->plan.input.language)
            task->plan.input.language = "opencl";
    }
    if (!plan_read_source(&task->plan, task->request, path, error))
        return false;
    task->with_all_features = frontend_compile(&task->plan.input, error);
    if (!task->with_all_features)
        return false;
    task->builds = builds_compile(&task->plan, task->targets, task->with_all_features);
    task->source = builds_main_source(&task->builds);
    *task->stage = STAGE_ANALYSING;
    return true;
}

static void perform(Task *task, GError **error) {
    KcheckTask kind = task->request->task;
    if (chdir(task->request->folder) != 0)
        g_set_error(error, ERROR_DOMAIN, ERROR_INPUT, "cannot enter '%s': %s",
                    task->request->folder, g_strerror(errno));
    else if (kind == KCHECK_TASK_LIST_TARGETS)
        list_targets(task, error);
    else if (!load(task, error))
        return;
    else if (kind == KCHECK_TASK_CHECK || task->run || task->source->errors->len > 0)
        check(task, error);
    else if (kind == KCHECK_TASK_CONTRACT || kind == KCHECK_TASK_CONTRACT_C)
        prove(task, error);
    else
        emit(task, error);
}

Reply task_perform(const Request *request, volatile Stage *stage, int progress_fd) {
    Task task = {.request = request,
                 .stage = stage,
                 .reply = reply_new(request->path),
                 .output = g_string_new(NULL)};
    plan_init(&task.plan, request);
    task.plan.run.progress_fd = progress_fd;

    g_autoptr(GError) error = NULL;
    perform(&task, &error);
    if (error)
        reply_fail(&task.reply, error->message);
    task.reply.output = g_string_free_to_bytes(task.output);

    if (task.builds.list)
        builds_clear(&task.builds);
    g_clear_pointer(&task.with_all_features, source_free);
    g_clear_pointer(&task.run, run_session_free);
    g_clear_pointer(&task.targets, target_set_free);
    plan_clear(&task.plan);
    return task.reply;
}
