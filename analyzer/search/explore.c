// Runs the likeliest launch, and then one for each promise of the source that is not yet kept.
#include "analyzer/search/parts.h"

enum {
    MAX_TRIALS = 32,
    MOST_ITEMS = 1 << 22, // that are run whole, unless their data are stated
    SHARE_AFTER_WHOLE = 8,
    BRIEF_SHARE = 128,
    LEAST_STEPS_PER_ITEM = 16,
    MAX_STEERING_RUNS = 32,
    MAX_STEERING_SYMBOLS = 3,
};

static const Trial *trial_at(const Search *search, guint index) {
    return search->trials->pdata[index];
}

static bool is_spent(const Search *search) {
    return search->steps_left <= 0 || search->trials->len >= MAX_TRIALS || search->is_no_better;
}

static void keep(Search *search, Trial *trial) {
    settle(search, &trial);
    remember_faults(search, trial);
    g_ptr_array_add(search->trials, trial);
    search->is_no_better = search->stops_at && count_families(search) >= search->stops_at;
}

static bool is_way_taken(const Search *search, IrBlockId from, IrBlockId to) {
    for (guint i = 0; i < search->trials->len; i++)
        if (run_takes_way(search->build.kernel, trial_at(search, i)->run, from, to))
            return true;
    return false;
}

static const Trial *trial_reaching(const Search *search, IrBlockId block) {
    for (guint i = 0; i < search->trials->len; i++)
        if (trial_at(search, i)->run->block_visits[block] > 0)
            return trial_at(search, i);
    return NULL;
}

static bool is_kept(const Search *search, const Promise *promise) {
    if (promise->kind == PROMISE_ARM)
        return is_way_taken(search, promise->block, promise->arm);
    for (guint i = 0; i < search->trials->len && !promise->aim; i++)
        if (trial_at(search, i)->run->block_visits[promise->block] > 0 &&
            (promise->kind != PROMISE_TWICE || trial_at(search, i)->run->status == RUN_FINISHED) &&
            term_value(promise->condition, &trial_at(search, i)->plan.point))
            return true;
    return promise->kind >= WISH_ENOUGH;
}

static const Term *as_symbol(void *model, const Term *leaf) {
    return leaf->kind == TERM_DATA
               ? term_leaf(((Model *)model)->terms, TERM_SYMBOL, SYMBOL_OTHER_DATA, NULL, NULL)
               : leaf;
}

static bool aim_data(Model *model, const Term *aim, Plan *plan) {
    g_autoptr(GPtrArray) held = g_ptr_array_new();
    Repair repair = {model, &plan->point, symbol_bit(SYMBOL_OTHER_DATA), held};
    const Term *condition = term_replace(model->terms, aim, as_symbol, model);
    plan->aim = aim;
    return condition && (condition->symbols & repair.open) && repair_hold(&repair, condition);
}

// Only the source's own bound on an index says that a group outgrows an array.
static bool plan_for(Search *search, const Promise *promise, const GPtrArray *extras, Plan *plan) {
    Model *model = search->model;
    const Trial *base = trial_reaching(search, promise->block) ?: trial_at(search, 0);
    g_autoptr(GPtrArray) musts = g_ptr_array_new();
    model_add_way(model, promise->block, musts);
    g_ptr_array_add(musts, (void *)promise->condition);
    const Shape *first = &g_array_index(search->shapes, Shape, 0);
    bool may_reshape = promise->kind != PROMISE_SPLIT &&
                       !(promise->condition->symbols & model->free & ~(SymbolSet)LOCAL_SIZES);
    for (guint i = 0; i < 2 + (may_reshape ? search->shapes->len : 0); i++) {
        *plan = base->plan;
        plan->pinned = i == 0 ? plan->pinned : 0;
        const Shape *shape = i < 2 ? first : first + i - 2;
        if (i >= 2)
            shape_apply(model, shape, &plan->point);
        if ((i == 1 && !base->plan.pinned) || shape->demerits[0] > first->demerits[0] ||
            (shape->demerits[1] > first->demerits[1] && promise->kind != PROMISE_END) ||
            (may_reshape && !term_value(promise->condition, &plan->point)))
            continue;
        if (plan_solve(search, plan, musts, extras))
            return !promise->aim || aim_data(model, promise->aim, plan);
    }
    *plan = base->plan;
    return promise->kind == PROMISE_END && !promise->aim && plan_reach_far(search, plan, musts);
}

// The first way out of a branch that only this trial takes. Its `inst` is IR_NONE if there is none.
static Promise new_way(const Search *search, const Trial *trial) {
    const IrKernel *kernel = search->build.kernel;
    for (IrBlockId from = 0; from < kernel->block_count; from++) {
        for (uint32_t i = 0; i < kernel->blocks[from].successor_count; i++) {
            IrBlockId arm = kernel->blocks[from].successors[i];
            if (run_takes_way(kernel, trial->run, from, arm) && !is_way_taken(search, from, arm))
                return (Promise){PROMISE_ARM, term_number(search->model->terms, 1),
                                 NULL,        ir_terminator(kernel, from),
                                 from,        arm};
        }
    }
    return (Promise){0};
}

static bool shows_more(const Search *search, const Trial *trial) {
    return new_way(search, trial).inst != IR_NONE;
}

// Such data are there to take that way, so a launch that leaves it untaken avoids nothing.
static void keep_for_new_way(Search *search, const Plan *plan) {
    Trial *trial = search_try(search, plan);
    if (trial)
        trial->promise = new_way(search, trial);
    if (trial && trial->promise.inst != IR_NONE)
        keep(search, g_steal_pointer(&trial));
    g_clear_pointer(&trial, trial_free);
}

// One run may keep many promises. If it shows a fault, the first must bear that alone.
static void pursue(Search *search, guint index) {
    const GArray *promises = search->model->promises;
    const Promise *promise = &g_array_index(promises, Promise, index);
    g_autoptr(GPtrArray) extras = g_ptr_array_new();
    for (guint i = index + 1; i < promises->len && !promise->aim && !search->is_frugal; i++) {
        const Promise *other = &g_array_index(promises, Promise, i);
        if (!other->aim && other->condition->symbols && !is_kept(search, other))
            g_ptr_array_add(extras, (void *)other->condition);
    }
    for (unsigned is_alone = extras->len == 0; is_alone < 2; is_alone++) {
        Plan plan;
        if (!plan_for(search, promise, is_alone ? NULL : extras, &plan))
            return;
        Trial *trial = search_try(search, &plan);
        if (!trial)
            continue;
        trial->promise = *promise;
        bool is_faulty = has_new_fault(search, trial);
        if (is_faulty ? is_alone : promise->kind != PROMISE_ARM || shows_more(search, trial)) {
            keep(search, trial);
            return;
        }
        trial_free(trial);
        g_hash_table_remove_all(search->tried);
    }
}

static void pursue_promises(Search *search, bool by_data) {
    const GArray *promises = search->model->promises;
    for (guint i = 0; i < promises->len && !is_spent(search); i++) {
        const Promise *promise = &g_array_index(promises, Promise, i);
        if ((promise->aim != NULL) == by_data && !is_kept(search, promise) &&
            (!by_data || trial_reaching(search, promise->block)))
            pursue(search, i);
    }
}

static IrBlockId untaken_way(const Search *search, IrBlockId from) {
    const IrBlock *block = &search->build.kernel->blocks[from];
    for (uint32_t i = 0; i < block->successor_count && block->successor_count > 1; i++)
        if (!is_way_taken(search, from, block->successors[i]) && trial_reaching(search, from))
            return block->successors[i];
    return 0;
}

// Where work-items cooperate or share a place, it also matters which take a branch together.
static bool data_could_steer(const Search *search) {
    const Model *model = search->model;
    const IrKernel *kernel = model->kernel;
    SymbolSet data = model->data & model->free;
    for (IrBlockId block = 0; block < kernel->block_count; block++)
        if (kernel->blocks[block].successor_count > 1 &&
            (model->rests[ir_terminator(kernel, block)] & data) &&
            (model->cooperates || untaken_way(search, block)))
            return true;
    for (guint i = 0; i < model->accesses->len; i++) {
        const ModelAccess *access = &g_array_index(model->accesses, ModelAccess, i);
        IrBlockId block = kernel->insts[access->inst].block;
        if (access->writes && kernel->objects[access->object].space == SPACE_GLOBAL &&
            !(access->offset->varies & ~VARIES_BY_GROUP) &&
            (model->rests[flow_block_node(model->flow, block)] & data))
            return true;
    }
    for (guint i = 0; i < model->promises->len; i++)
        if (g_array_index(model->promises, Promise, i).kind == PROMISE_END &&
            g_array_index(model->promises, Promise, i).aim)
            return true;
    return false;
}

// Data steer only the code that a launch gets to.
static const Trial *widest_trial(const Search *search) {
    const Trial *widest = NULL;
    uint32_t most = 0;
    for (guint i = 0; i < search->trials->len; i++) {
        uint32_t visited = 0;
        for (IrBlockId block = 0; block < search->build.kernel->block_count; block++)
            visited += trial_at(search, i)->run->block_visits[block] > 0;
        if (!widest || visited > 2 * most) {
            widest = trial_at(search, i);
            most = visited;
        }
    }
    return widest;
}

// Where the first data kept a run from ending, those that are least like them come first, and all
// share the steps of one run.
static void vary_data(Search *search) {
    static const Fill fills[] = {FILL_MIXED, FILL_ZERO, FILL_WIDE, FILL_RAMP, FILL_ONE};
    const Trial *base = widest_trial(search);
    bool is_endless = base->run->status == RUN_OUT_OF_STEPS;
    if (is_endless && !search->given->recorded)
        search->steps_left = MAX(search->steps_left, (int64_t)search->limits.max_steps);
    for (unsigned i = 0; i < G_N_ELEMENTS(fills) && !search->given->fill_stated &&
                         !is_spent(search) && data_could_steer(search);
         i++) {
        Plan plan = base->plan;
        plan.is_far |= is_endless && !search->given->global_stated;
        plan.fill = fills[is_endless ? G_N_ELEMENTS(fills) - 1 - i : i];
        uint64_t steps = search->limits.max_steps;
        search->limits.max_steps = is_endless ? steps / G_N_ELEMENTS(fills) + 1 : steps;
        Trial *trial = search_try(search, &plan);
        search->limits.max_steps = steps;
        if (trial) {
            trial->promise = base->promise;
            keep(search, trial);
        }
    }
}

static bool has_untaken_way(const Search *search, SymbolSet symbols) {
    const Model *model = search->model;
    for (IrBlockId block = 0; block < model->kernel->block_count; block++)
        if ((model->rests[ir_terminator(model->kernel, block)] & symbols) &&
            untaken_way(search, block))
            return true;
    return false;
}

static void plant_sentinels(Search *search) {
    unsigned runs = 0;
    Model *model = search->model;
    for (IrValue value = 1; value < model->kernel->inst_count && !search->given->fill_stated;
         value++) {
        Sentinel sentinels[MAX_SENTINELS];
        unsigned count = sentinels_of(model, value, sentinels);
        const Trial *base =
            count ? trial_reaching(search, model->kernel->insts[value].block) : NULL;
        for (unsigned i = 0; base && i < count && runs < MAX_STEERING_RUNS && !is_spent(search) &&
                             has_untaken_way(search, model->rests[value] & model->data);
             i++, runs++) {
            Plan plan = base->plan;
            plan.sentinel = sentinels[i];
            keep_for_new_way(search, &plan);
        }
    }
}

// Some ways open only where neighbours hold the source's own constants, or all data hold one.
static void scatter_marks(Search *search) {
    const Model *model = search->model;
    SymbolSet data = model->data & model->free;
    Marks marks = {0};
    for (IrValue value = 1; value < model->kernel->inst_count; value++)
        marks_add(model, value, &marks);
    for (unsigned i = marks.count < 2;
         i <= marks.count && model->cooperates && !search->given->fill_stated &&
         !is_spent(search) && has_untaken_way(search, data);
         i++) {
        Plan plan = widest_trial(search)->plan;
        // Under a stride of 0, neighbours would read one and the same datum.
        FOR_EACH_SYMBOL (symbol, model->scaling & plan.pinned)
            if (plan.point.values[symbol] == 0)
                plan = plan_first(search);
        plan.is_far = !search->given->global_stated;
        plan.marks = i == 0 ? marks : (Marks){{marks.values[i - 1]}, 1};
        keep_for_new_way(search, &plan);
    }
}

// A branch that terms cannot express, such as one on floats, is tried with likely values.
static void steer(Search *search, IrBlockId from, unsigned *runs) {
    Model *model = search->model;
    IrValue branch = ir_terminator(model->kernel, from);
    SymbolSet symbols = model->rests[branch] & model->free & ~model->data & ~(SymbolSet)GEOMETRY;
    const Term *way = model_edge(model, from, 0);
    if (!way || !(way->varies & VARIES_SOMEHOW) || symbols_count(symbols) > MAX_STEERING_SYMBOLS)
        return;
    FOR_EACH_SYMBOL (symbol, symbols) {
        if (++*runs > MAX_STEERING_RUNS || is_spent(search))
            return;
        int64_t values[MAX_VALUES];
        const Plan base = trial_reaching(search, from)->plan;
        unsigned count = MIN(likely_values(model, &base.point, symbol, 0, values), 6);
        for (unsigned i = 0; i < count && *runs < MAX_STEERING_RUNS && !is_spent(search) &&
                             untaken_way(search, from);
             i++) {
            Plan plan = base;
            plan.point.values[symbol] = values[i];
            plan.pinned |= symbol_bit(symbol);
            IrBlockId arm = untaken_way(search, from);
            Trial *trial = plan_solve(search, &plan, NULL, NULL) ? search_try(search, &plan) : NULL;
            *runs += trial != NULL;
            if (trial && run_takes_way(model->kernel, trial->run, from, arm)) {
                trial->promise =
                    (Promise){PROMISE_ARM, term_number(model->terms, 1), NULL, branch, from, arm};
                keep(search, g_steal_pointer(&trial));
            }
            g_clear_pointer(&trial, trial_free);
        }
    }
}

// A run that cannot finish shows little. Shorter loops and fewer groups may let it. If the long run
// has a fault of its own, it is given back: to settle that may take all the steps.
static Trial *run_likeliest(Search *search) {
    Plan plan = plan_first(search);
    Trial *trial = search_try(search, &plan);
    search->is_frugal = trial->run->status == RUN_OUT_OF_STEPS &&
                        !(search->stops_at && has_new_fault(search, trial));
    plan = search->is_frugal ? plan_first(search) : plan;
    Trial *shorter = search->is_frugal ? search_try(search, &plan) : NULL;
    if (shorter && shorter->run->status == RUN_FINISHED) {
        keep(search, g_steal_pointer(&shorter));
        return trial;
    }
    keep(search, trial);
    g_clear_pointer(&shorter, trial_free);
    return NULL;
}

static void keep_if_faulty(Search *search, Trial *trial) {
    if (trial && has_new_fault(search, trial))
        keep(search, g_steal_pointer(&trial));
    g_clear_pointer(&trial, trial_free);
}

// A stated launch that is too large to run whole is judged by its contract. The groups that break
// that are run, and then the last, the first, and those at the end of each edge from the first.
static void choose_groups(Search *search) {
    Launch *given = search->given;
    const GArray *breaches = search_contract(search)->breaches;
    static const unsigned corners[] = {7, 0, 1, 2, 4}; // a bit for each side that is at its end
    guint broken = MIN(2 * breaches->len, LAUNCH_MAX_CHOSEN - G_N_ELEMENTS(corners));
    for (guint i = 0; i < broken + G_N_ELEMENTS(corners); i++) {
        uint64_t id[3];
        for (unsigned d = 0; d < 3; d++)
            id[d] = given->global_offset[d] +
                    (i < broken ? g_array_index(breaches, Breach, i / 2).items[i % 2][d]
                                : (corners[i - broken] >> d & 1) * (given->global_size[d] - 1));
        launch_choose_item(given, id);
    }
}

// A recording has many launches, so one is run whole only if that is cheap or its data are there.
static uint64_t steps_for_whole(const Search *search) {
    const RecordedLaunch *recorded = search->given->recorded;
    if (!recorded || recorded->unset_word)
        return search->limits.max_steps;
    return search->limits.max_steps / (recorded->is_brief ? BRIEF_SHARE : SHARE_AFTER_WHOLE);
}

static void run_stated_size(Search *search) {
    const Launch *given = search->given;
    const Model *model = search->model;
    uint64_t items = given->global_size[0] * given->global_size[1] * given->global_size[2];
    uint64_t usual = search->limits.max_steps, whole = steps_for_whole(search);
    bool is_huge = whole < usual ? items > whole / LEAST_STEPS_PER_ITEM
                                 : items > MOST_ITEMS && !(model->data & ~model->free);
    int64_t steps = search->steps_left;
    search->limits.max_steps = whole;
    if (!is_huge)
        keep_if_faulty(search, run_likeliest(search));
    search->limits.max_steps = usual;
    search->steps_left -= (int64_t)(usual - whole);
    if (!is_huge && trial_at(search, 0)->run->status == RUN_FINISHED)
        return;
    choose_groups(search);
    search->steps_left = steps / (is_huge && whole == usual ? 1 : SHARE_AFTER_WHOLE);
    if (search->contract->breaches->len == 0)
        search->limits.max_steps = MIN(usual, SHARE_AFTER_WHOLE * whole);
    g_hash_table_remove_all(search->tried);
    keep_if_faulty(search, run_likeliest(search));
}

void explore(Search *search) {
    Trial *longer = NULL;
    if (search->given->global_stated && search->given->chosen_count == 0)
        run_stated_size(search);
    else
        longer = run_likeliest(search);
    if (search->given->recorded && search->given->recorded->is_brief)
        return;
    pursue_promises(search, false);
    keep_if_faulty(search, longer);
    vary_data(search);
    pursue_promises(search, true);
    unsigned runs = 0;
    for (IrBlockId block = 0; block < search->build.kernel->block_count && runs < MAX_STEERING_RUNS;
         block++)
        if (untaken_way(search, block))
            steer(search, block, &runs);
    plant_sentinels(search);
    // One group at a time costs little, so this has steps of its own.
    if (!search->given->recorded)
        search->steps_left = MAX(search->steps_left, 2 * (int64_t)search->limits.max_steps);
    scatter_marks(search);
}
