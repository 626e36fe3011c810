// One job from start to end: read, compile, analyse, suppress, report.
#include "driver/worker/task.h"

#include "base/error.h"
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
    Plan plan;
    TargetSet *targets;
    RunSession *run; // NULL unless the task is a run
    Source *source;  // compiled with every feature on
    Reply reply;
    GString *output;
} Task;

static bool is_macro_tested(const void *source, const char *macro) {
    return source_tests_macro(source, macro);
}

// NULL where the first compilation stands. It also does if the file fails to compile only for
// targets that the user did not name.
static Source *compile_variant(const Task *task, const TargetVariant *variant) {
    if (!variant->absent_macros[0])
        return NULL;
    FrontendInput input = task->plan.input;
    input.absent_macros = (const char *const *)variant->absent_macros;
    *task->stage = STAGE_COMPILING;
    Source *source = frontend_compile(&input, NULL);
    *task->stage = STAGE_ANALYSING;
    if (source && source->errors->len > 0 && !task->targets->named)
        g_clear_pointer(&source, source_free);
    if (source)
        source->with_all_features = task->source;
    return source;
}

// Under `kcheck run` every variant runs, but only one prints and saves its buffers.
static Analysis *analyse_variant(const Task *task, const TargetVariant *variant, bool shown) {
    Source *own = compile_variant(task, variant);
    AnalysisOptions options = task->plan.analysis;
    options.targets = variant->targets;
    RunRequest silent = {.prints = (const char *const[]){"none", NULL}, .progress_fd = -1};
    RunSession *hidden =
        task->run && !shown ? run_session_new(task->request->path, &silent, NULL) : NULL;
    if (task->run)
        run_session_attach(hidden ? hidden : task->run, &options);
    Analysis *analysis = analysis_run(own ? own : task->source, &options);
    g_clear_pointer(&hidden, run_session_free);
    g_clear_pointer(&own, source_free);
    return analysis;
}

static int by_fewest_absent_macros(const void *a, const void *b) {
    const TargetVariant *left = *(const TargetVariant *const *)a;
    const TargetVariant *right = *(const TargetVariant *const *)b;
    return (int)g_strv_length(left->absent_macros) - (int)g_strv_length(right->absent_macros);
}

// Targets that lack a feature macro which the source tests see other code, and are judged on it.
static Analysis *analyse(const Task *task) {
    g_autoptr(GPtrArray) variants =
        target_set_variants(task->targets, task->source->api, is_macro_tested, task->source);
    g_ptr_array_sort(variants, by_fewest_absent_macros);
    g_autoptr(GPtrArray) analyses = g_ptr_array_new_with_free_func((GDestroyNotify)analysis_free);
    for (unsigned i = 0; i < variants->len; i++)
        g_ptr_array_add(analyses, analyse_variant(task, variants->pdata[i], i == 0));
    merge_variants(analyses, variants);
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
    unsigned suppressed = suppress_findings(analysis, task->source, task->request);
    report_findings(&task->reply, task->source, task->request, analysis->findings, suppressed);
    report_unmatched(&task->reply, task->plan.analysis.unmatched);
    if (task->run)
        collect_run(task);
    if (analysis->error)
        g_propagate_error(error, g_error_copy(analysis->error));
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
    task->source = frontend_compile(&task->plan.input, error);
    *task->stage = STAGE_ANALYSING;
    return task->source != NULL;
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

    g_clear_pointer(&task.source, source_free);
    g_clear_pointer(&task.run, run_session_free);
    g_clear_pointer(&task.targets, target_set_free);
    plan_clear(&task.plan);
    return task.reply;
}
