// What the analyses claim must hold in runs of the correct kernels in the corpus.
#include "analyzer/ir/module.h"
#include "analyzer/search/search.h"
#include "tests/unit/support.h"

enum {
    MAX_STEPS = 100000,
};

typedef struct {
    FlowRange range;
    bool is_uniform, is_seen;
    uint64_t bits; // as the first group's first item computed it
} Claim;

typedef struct {
    const IrKernel *kernel;
    Claim *claims;
    uint64_t checked;
} Audit;

static bool observe(void *context, const Sample *sample) {
    Audit *audit = context;
    const IrKernel *kernel = audit->kernel;
    Claim *claim = &audit->claims[sample->inst];
    Position at = ir_position(kernel, sample->inst);
    int64_t value = ir_signed(kernel->insts[sample->inst].type, sample->results[0]);
    if (value < claim->range.low || value > claim->range.high)
        fail_msg("%s:%u: %ld is out of range", at.file, at.line, (long)value);
    const uint32_t *group = sample->item.group;
    if (claim->is_uniform && (group[0] | group[1] | group[2]) == 0) {
        if (claim->is_seen && claim->bits != sample->results[0])
            fail_msg("%s:%u: a uniform value differs", at.file, at.line);
        claim->is_seen = true;
        claim->bits = sample->results[0];
    }
    audit->checked++;
    return true;
}

static uint64_t audit_kernel(const IrKernel *kernel) {
    Flow *flow = flow_analyse(kernel);
    g_autofree Claim *claims = g_new0(Claim, kernel->inst_count);
    g_autofree bool *watched = g_new0(bool, kernel->inst_count);
    for (IrValue value = 1; value < kernel->inst_count; value++) {
        const IrInst *inst = &kernel->insts[value];
        watched[value] =
            ir_type_is_integer(inst->type) && (ir_op_is_pure(inst->op) || inst->op == IR_PHI);
        if (!watched[value])
            continue;
        claims[value].range = flow_range(flow, value, inst->block);
        claims[value].is_uniform =
            flow->blocks[inst->block].loop == 0 && !(flow->traits[value] & TRAIT_LOCAL);
    }
    Audit audit = {kernel, claims, 0};
    Program *program = program_new(flow);
    Launch *launch = launch_new(kernel);
    search_complete(launch, flow);
    RunOptions options = {
        .max_steps = MAX_STEPS, .watched = watched, .observer = observe, .context = &audit};
    run_free(interp_run(program, launch, &options));
    launch_free(launch);
    program_free(program);
    flow_free(flow);
    return audit.checked;
}

static uint64_t audit_file(const char *path) {
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    Source *source = support_try_compile(path, text);
    IrModule *module = source->words != NULL ? ir_module_read(source, NULL, NULL) : NULL;
    uint64_t checked = 0;
    for (uint32_t i = 0; module != NULL && i < module->kernel_count; i++) {
        IrKernel *kernel = ir_kernel_build(module, i, &(IrBuildOptions){0}, NULL);
        assert_non_null(kernel);
        checked += audit_kernel(kernel);
        ir_kernel_free(kernel);
    }
    g_clear_pointer(&module, ir_module_free);
    source_free(source);
    return checked;
}

static void ranges_and_uniformity_hold_in_runs(void **state) {
    (void)state;
    const char *folder = PROJECT_ROOT "/corpus/correct";
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    assert_non_null(files);
    uint64_t checked = 0;
    for (const char *name; (name = g_dir_read_name(files)) != NULL;) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_str_has_suffix(name, ".cl") || g_str_has_suffix(name, ".comp"))
            checked += audit_file(path);
    }
    assert_true(checked > MAX_STEPS);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(ranges_and_uniformity_hold_in_runs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
