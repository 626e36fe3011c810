// A search's life: its build, its model, its budget and its runs.
#include "analyzer/inputs/aliases.h"
#include "analyzer/inputs/place.h"
#include "analyzer/search/parts.h"
#include "base/bytes.h"

#define DEFAULT_STEPS UINT64_C(24000000)        // for each kernel
#define STATED_LAUNCH_STEPS UINT64_C(200000000) // the same, where the user gave the global size
#define DEFAULT_MEMORY (UINT64_C(512) << 20)

enum {
    // A long kernel gets enough steps for this many work-items to pass through all of it.
    STEPS_PER_INSTRUCTION = 512,
    RUNS_IN_BUDGET = 6,    // no one run may take more than this share of the steps
    STEPS_PER_RUN = 20000, // what starting one costs
};

bool search_build(const Search *search, const IrBuildOptions *options, Build *build,
                  GError **error) {
    *build = (Build){.options = *options};
    build->kernel =
        ir_kernel_build(search->options.module, search->options.kernel_index, options, error);
    if (!build->kernel)
        return false;
    // The kernel's own list outlives the one that it was built from.
    if (options->constants)
        build->options.constants = build->kernel->constants;
    const uint32_t *size = build->kernel->required_size;
    if (search->options.recorded)
        recorded_share_storage(search->options.recorded, build->kernel);
    aliases_share_storage(build->kernel, search->options.facts, search->options.fact_count);
    build->flow = flow_analyse(build->kernel);
    if (!search->options.never_runs &&
        (double)MAX(size[0], 1) * MAX(size[1], 1) * MAX(size[2], 1) <= LAUNCH_MAX_GROUP_SIZE)
        build->program = program_new(build->flow);
    return true;
}

void build_clear(Build *build) {
    g_clear_pointer(&build->program, program_free);
    g_clear_pointer(&build->flow, flow_free);
    g_clear_pointer(&build->kernel, ir_kernel_free);
}

static void clear_avoided(void *avoided) {
    g_free(((Avoided *)avoided)->remedy);
}

Search *search_open(const SearchOptions *options, const IrBuildOptions *build, GError **error) {
    Search *search = g_new0(Search, 1);
    search->options = *options;
    if (!search_build(search, build, &search->build, error)) {
        g_free(search);
        return NULL;
    }
    search->given = launch_new(search->build.kernel);
    search->trials = g_ptr_array_new_with_free_func((GDestroyNotify)trial_free);
    search->avoided = g_array_new(false, false, sizeof(Avoided));
    g_array_set_clear_func(search->avoided, clear_avoided);
    search->faults = g_hash_table_new(NULL, NULL);
    search->tried =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    search->grounds =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
    if (!options->recorded ||
        recorded_apply(options->recorded, search->build.kernel, search->given, error))
        launch_apply_facts(search->given, search->build.kernel, options->facts, options->fact_count,
                           options->matched, error);
    return search;
}

void search_free(Search *search) {
    g_ptr_array_unref(search->trials);
    g_array_unref(search->avoided);
    g_hash_table_unref(search->faults);
    g_hash_table_unref(search->tried);
    g_hash_table_unref(search->grounds);
    g_clear_pointer(&search->shapes, g_array_unref);
    g_clear_pointer(&search->gates, g_array_unref);
    g_clear_pointer(&search->failures, g_hash_table_unref);
    g_clear_pointer(&search->contract, contract_free);
    g_clear_pointer(&search->model, model_free);
    launch_free(search->given);
    build_clear(&search->build);
    g_free(search);
}

bool search_make_model(Search *search, GError **error) {
    const SearchOptions *options = &search->options;
    uint64_t steps = MAX(search->given->global_stated ? STATED_LAUNCH_STEPS : DEFAULT_STEPS,
                         (uint64_t)search->build.kernel->inst_count * STEPS_PER_INSTRUCTION);
    steps = MIN(options->max_steps ?: steps, INT64_MAX);
    search->steps_left = search->reserve = (int64_t)steps;
    search->limits.max_steps = search->given->global_stated ? steps : steps / RUNS_IN_BUDGET + 1;
    search->limits.max_memory = options->max_memory ?: DEFAULT_MEMORY;
    search->model = model_new(search->build.flow, search->given);
    bool ok = model_apply_assumptions(search->model, options->facts, options->fact_count,
                                      options->matched, error);
    model_derive(search->model);
    return ok;
}

uint32_t search_wanted_descriptors(const Search *search) {
    uint64_t most = 0;
    for (guint i = 0; i < search->trials->len; i++) {
        uint64_t wanted = ((const Trial *)search->trials->pdata[i])->run->wanted_descriptors;
        most = wanted <= LAUNCH_MAX_DESCRIPTORS ? MAX(most, wanted) : most;
    }
    return most ? 1U << g_bit_storage(most - 1) : 0;
}

Contract *search_prove(Search *search, bool is_brief) {
    const SearchOptions *options = &search->options;
    if (!search->contract)
        search->contract = contract_new(&(ContractInput){
            search->build.flow, search->given, options->facts, options->fact_count, is_brief});
    return search->contract;
}

void trial_free(Trial *trial) {
    launch_free(trial->launch);
    g_clear_pointer(&trial->run, run_free);
    g_free(trial);
}

Run *search_rerun(const Search *search, const Build *build, const Launch *launch,
                  RunOptions options) {
    options.max_steps = options.max_steps ?: search->limits.max_steps;
    options.max_memory = search->limits.max_memory;
    return interp_run(build->program, launch, &options);
}

static Trial *trial_new(const Search *search, const Plan *plan) {
    Trial *trial = g_new0(Trial, 1);
    trial->plan = *plan;
    trial->launch = launch_copy(search->given);
    plan_apply(search->model, plan, trial->launch);
    return trial;
}

Trial *search_try(Search *search, const Plan *plan) {
    GByteArray *key = g_byte_array_new();
    g_byte_array_append(key, (const uint8_t *)plan->point.values,
                        search->model->symbol_count * sizeof(int64_t));
    uint64_t data[] = {plan->fill, plan->aim ? plan->aim->id : 0, plan->sentinel.load,
                       plan->sentinel.bits};
    g_byte_array_append(key, (const uint8_t *)data, sizeof data);
    g_byte_array_append(key, (const uint8_t *)&plan->marks, sizeof plan->marks);
    if (!g_hash_table_add(search->tried, g_byte_array_free_to_bytes(key)))
        return NULL;
    Trial *trial = trial_new(search, plan);
    trial->run = interp_run(search->build.program, trial->launch, &search->limits);
    search->steps_left -= (int64_t)trial->run->steps + STEPS_PER_RUN;
    return trial;
}

// An `if` with no `else` has a way that no block stands for.
bool run_takes_way(const IrKernel *kernel, const Run *run, IrBlockId from, IrBlockId to) {
    uint64_t elsewhere = 0;
    for (uint32_t i = 0; i < kernel->blocks[from].successor_count; i++) {
        IrBlockId other = kernel->blocks[from].successors[i];
        if (other != to && kernel->blocks[other].predecessor_count == 1)
            elsewhere += run->block_visits[other];
    }
    return run->block_visits[to] > 0 && run->block_visits[from] > elsewhere;
}

// The launch that the user asked for is run as it is. Others only say which of its faults follow
// from what was made up.
bool search_run_given(Search *search, const RunOptions *options, GError **error) {
    if (!search_make_model(search, error))
        return false;
    Plan plan = plan_first(search);
    Trial *trial = trial_new(search, &plan);
    RunOptions own = *options;
    if (!search->given->global_stated && own.max_steps == 0)
        own.max_steps = STATED_LAUNCH_STEPS;
    trial->run = interp_run(search->build.program, trial->launch, &own);
    g_ptr_array_add(search->trials, trial);
    SymbolSet made_up = 0;
    for (guint i = 0; i < trial->run->events->len; i++) {
        Grounds grounds = search_grounds(search, &g_array_index(trial->run->events, Event, i));
        made_up |= grounds.blames_input ? 0 : grounds.place | grounds.way;
    }
    Trial *other = made_up ? search_try(search, &plan) : NULL;
    if (other)
        settle(search, &other);
    trial->is_settled = !other || other->is_settled;
    g_clear_pointer(&other, trial_free);
    return true;
}

void search_complete(Launch *launch, const Flow *flow) {
    Search search = {.given = launch, .model = model_new(flow, launch)};
    model_derive(search.model);
    Plan plan = plan_first(&search);
    plan_apply(search.model, &plan, launch);
    g_array_unref(search.shapes);
    g_array_unref(search.gates);
    g_hash_table_unref(search.failures);
    model_free(search.model);
}

// Small moves cannot meet a remainder and a range at once. The solver can, with the sizes kept.
static bool solve_exactly(Search *search, Plan *plan, const GPtrArray *musts) {
    const Model *model = search->model;
    SymbolSet open = model->free & ~(model->data | model->floats | model->folded | GEOMETRY);
    return model_solve(model, musts, open, &plan->point) == SOLVED &&
           plan_solve(search, plan, musts, NULL);
}

Trial *search_overrun(Search *search, const Overrun *overrun) {
    const Model *model = search->model;
    const ModelAccess *access = overrun->access;
    const IrObject *object = &model->kernel->objects[access->object];
    IrBlockId block = model->kernel->insts[access->inst].block;
    const Trial *base = NULL;
    for (guint i = search->trials->len; i-- > 0;)
        if (((const Trial *)search->trials->pdata[i])->run->block_visits[block])
            base = search->trials->pdata[i];
    if (!base)
        return NULL;
    Plan plan = base->plan;
    plan.pinned = 0;
    g_autoptr(GPtrArray) musts = g_ptr_array_new();
    model_add_way(model, block, musts);
    g_ptr_array_add(musts, (void *)overrun->provoked);
    if (!plan_solve(search, &plan, musts, NULL) && !solve_exactly(search, &plan, musts))
        return NULL;
    // Where data give the count, the last place that was reached is the one too many.
    int64_t end = overrun->last ? term_value(overrun->last, &plan.point) + access->size
                                : (int64_t)(access->writes ? base->run->written
                                                           : base->run->read)[access->object]
                                          .high -
                                      access->size;
    Elements elements = object_elements(object);
    if (end <= 0 || (object->space != SPACE_IMAGE && (uint64_t)end <= elements.start))
        return NULL;
    Trial *trial = trial_new(search, overrun->last ? &plan : &base->plan);
    LaunchObject *entry = launch_entry(trial->launch, access->object);
    if (object->space == SPACE_IMAGE) {
        *(access->dimension ? &entry->image.height : &entry->image.width) = MIN(end, UINT16_MAX);
    } else {
        entry->size = elements.start + round_up((uint64_t)end - elements.start, elements.stride);
        entry->has_size = true;
    }
    trial->run = interp_run(search->build.program, trial->launch, &search->limits);
    trial->is_settled = true;
    return trial;
}
