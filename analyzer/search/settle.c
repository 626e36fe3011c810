// Looks for a working launch that avoids a trial's faults. What the clauses could not foresee is
// left to runs: other shapes of the group, and other values of what the faults rest on.
#include "analyzer/search/parts.h"

enum {
    MAX_WAY_VALUES = 5, // of a symbol that only bears on the way to a fault
    MAX_TRIES_IN_OTHER_BUILD = 16,
    MAX_TRIES = 160,
    MAX_LESSONS = 24,
};

typedef struct {
    unsigned families, events; // an event that devices tolerate counts half
    uint64_t signature;        // of the set of families
    SymbolSet place, way;
    SymbolSet narrowest; // the fewest symbols that one of them rests on directly
    bool crosses_groups, is_by_chance;
} Faults;

typedef struct {
    Search *search;
    Trial *trial;
    Faults faults;
    GPtrArray *musts;
    GPtrArray *lessons; // while they are being learnt
    unsigned tries;
} Settler;

static void *fault_key(const Event *event) {
    return GSIZE_TO_POINTER((gsize)event->inst << 32 | (gsize)event->object << 4 | event->kind);
}

bool is_fault(const Search *search, const Event *event) {
    return !is_idle_store(event) && !search_grounds(search, event).blames_input;
}

static bool is_new_fault(const Search *search, const Event *event) {
    return !g_hash_table_contains(search->faults, fault_key(event)) && is_fault(search, event);
}

void remember_faults(Search *search, const Trial *trial) {
    for (guint i = 0; i < trial->run->events->len; i++) {
        const Event *event = &g_array_index(trial->run->events, Event, i);
        if (is_new_fault(search, event))
            g_hash_table_insert(search->faults, fault_key(event), (void *)trial);
    }
}

bool search_settled(const Search *search, const Trial *trial, const Event *event) {
    const Trial *first = g_hash_table_lookup(search->faults, fault_key(event));
    first = first ? first : trial;
    return first->is_settled ||
           (first->varied && !(search_grounds(search, event).direct & ~first->varied));
}

static Faults count_faults(const Search *search, const GArray *events) {
    Faults faults = {0};
    g_autoptr(GHashTable) families = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < events->len; i++) {
        const Event *event = &g_array_index(events, Event, i);
        if (!is_new_fault(search, event))
            continue;
        Grounds grounds = search_grounds(search, event);
        void *family = fault_key(&(Event){.kind = event->kind, .object = event->object});
        if (g_hash_table_add(families, family)) {
            faults.families++;
            faults.signature += GPOINTER_TO_SIZE(family) * GPOINTER_TO_SIZE(family);
        }
        faults.events += event->is_tolerated ? 1 : 2;
        faults.place |= grounds.place | (event->kind == EVENT_DIVERGENCE ? grounds.way : 0);
        faults.way |= grounds.way;
        if (!faults.narrowest || symbols_count(grounds.direct) < symbols_count(faults.narrowest))
            faults.narrowest = grounds.direct ?: faults.narrowest;
        faults.is_by_chance |= grounds.is_by_chance;
        faults.crosses_groups |= event->kind == EVENT_RACE && !event->same_group;
    }
    return faults;
}

bool has_new_fault(const Search *search, const Trial *trial) {
    return count_faults(search, trial->run->events).events > 0;
}

// To do less is no way to avoid a fault: its loops go on turning, and a race keeps its work-items.
// A mode that the host chooses may well have use for fewer dimensions than the others.
static void keep_working(Settler *settler, IrBlockId block, bool is_race) {
    Model *model = settler->search->model;
    const Promise *own = &settler->trial->promise;
    bool is_mode = own->kind == PROMISE_ARM && own->arm &&
                   !(model->flow->traits[own->inst] & (TRAIT_LOCAL | TRAIT_GROUP));
    model_add_way(model, block, settler->musts);
    for (guint i = 0; i < model->promises->len; i++) {
        const Promise *promise = &g_array_index(model->promises, Promise, i);
        bool applies =
            promise->kind == PROMISE_TWICE
                ? flow_loop_contains(model->flow, model->flow->blocks[promise->block].loop, block)
                : promise->kind == WISH_BUSY && is_race && !is_mode &&
                      (promise->condition->symbols & model->free & ~(SymbolSet)GEOMETRY) &&
                      flow_dominates(model->flow, promise->block, block);
        if (applies && term_value(promise->condition, &settler->trial->plan.point))
            g_ptr_array_add(settler->musts, (void *)promise->condition);
    }
}

static void find_musts(Settler *settler) {
    const Trial *trial = settler->trial;
    const IrKernel *kernel = settler->search->build.kernel;
    g_autofree bool *seen = g_new0(bool, kernel->block_count);
    g_ptr_array_set_size(settler->musts, 0);
    model_add_way(settler->search->model, trial->promise.block, settler->musts);
    g_ptr_array_add(settler->musts, (void *)trial->promise.condition);
    if (settler->faults.crosses_groups)
        g_ptr_array_add(settler->musts, (void *)model_several_groups(settler->search->model));
    for (guint i = 0; i < 2 * trial->run->events->len; i++) {
        const Event *event = &g_array_index(trial->run->events, Event, i / 2);
        IrBlockId block = kernel->insts[i % 2 ? event->other : event->inst].block;
        if (!seen[block] && is_new_fault(settler->search, event)) {
            seen[block] = true;
            keep_working(settler, block, event->kind == EVENT_RACE);
        }
    }
}

static bool turns_again(const Run *run, IrBlockId block) {
    return run->block_visits[block] > run->block_visits[0];
}

// Which numbers of groups do the work is for the musts to say, so it takes some other change to
// starve a race of its work-items.
static bool does_the_work(const Settler *settler, const Trial *other) {
    const Trial *trial = settler->trial;
    const Run *run = other->run;
    bool may_starve = false;
    FOR_EACH_SYMBOL (symbol, settler->search->model->free & ~(SymbolSet)GROUP_COUNTS)
        may_starve |= other->plan.point.values[symbol] != trial->plan.point.values[symbol];
    const IrKernel *kernel = settler->search->build.kernel;
    if ((run->status != RUN_FINISHED && run->status != trial->run->status) ||
        (run->status == RUN_OUT_OF_STEPS &&
         (settler->faults.crosses_groups || run->block_visits[0] < trial->run->block_visits[0])) ||
        (trial->promise.kind == PROMISE_ARM && trial->promise.arm &&
         run_takes_way(kernel, trial->run, trial->promise.block, trial->promise.arm) &&
         !run_takes_way(kernel, run, trial->promise.block, trial->promise.arm)))
        return false;
    for (guint i = 0; i < 2 * trial->run->events->len; i++) {
        const Event *event = &g_array_index(trial->run->events, Event, i / 2);
        IrBlockId block = kernel->insts[i % 2 ? event->other : event->inst].block;
        if ((run->block_widths[block] < MIN(trial->run->block_widths[block], 2) ||
             (event->kind == EVENT_RACE && may_starve &&
              (run->block_visits[block] < MIN(trial->run->block_visits[block], 2) ||
               (turns_again(trial->run, block) && !turns_again(run, block))))) &&
            is_new_fault(settler->search, event))
            return false;
    }
    return true;
}

static void note_avoided(Settler *settler, const Trial *better) {
    const Model *model = settler->search->model;
    g_autoptr(GString) remedy = g_string_new(NULL);
    for (unsigned i = 0; i < model->symbol_count; i++) {
        if (better->plan.point.values[i] == settler->trial->plan.point.values[i])
            continue;
        g_autofree char *text = model_value_text(model, i, &better->plan.point);
        g_string_append_printf(remedy, "%s%s", remedy->len ? " && " : "", text);
    }
    g_autoptr(GHashTable) remaining = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < better->run->events->len; i++)
        g_hash_table_add(remaining, fault_key(&g_array_index(better->run->events, Event, i)));
    for (guint i = 0; i < settler->trial->run->events->len; i++) {
        const Event *event = &g_array_index(settler->trial->run->events, Event, i);
        if (!is_new_fault(settler->search, event) ||
            g_hash_table_contains(remaining, fault_key(event)))
            continue;
        Avoided avoided = {ir_position(model->kernel, event->inst), event->kind,
                           g_strdup(remedy->str)};
        g_array_append_val(settler->search->avoided, avoided);
    }
}

static bool is_spent(const Settler *settler) {
    return settler->search->steps_left <= 0 ||
           settler->tries >= (settler->search->stops_at ? MAX_TRIES_IN_OTHER_BUILD : MAX_TRIES);
}

static bool is_no_better(void *context, const GArray *events) {
    const Settler *settler = context;
    Faults faults = count_faults(settler->search, events);
    const Faults *own = &settler->faults;
    // To trade one kind of fault for another is no step forward.
    return faults.families > own->families ||
           (faults.families == own->families &&
            (faults.events >= own->events || faults.signature != own->signature));
}

static void learn(Settler *settler, const Trial *trial) {
    for (guint i = 0; i < trial->run->events->len && settler->lessons->len < MAX_LESSONS; i++) {
        const Event *event = &g_array_index(trial->run->events, Event, i);
        const Term *lesson = is_new_fault(settler->search, event)
                                 ? lesson_of(settler->search->model, event, &trial->plan.point)
                                 : NULL;
        if (lesson && !g_ptr_array_find(settler->lessons, lesson, NULL))
            g_ptr_array_add(settler->lessons, (void *)lesson);
    }
}

// Gives true when the looking is over, for better or for want of steps.
static bool try_plan(Settler *settler, Plan plan) {
    if (is_spent(settler))
        return true;
    Search *search = settler->search;
    search->limits.has_seen_enough = is_no_better;
    search->limits.context = settler;
    Trial *trial = plan_solve(search, &plan, settler->musts, settler->lessons)
                       ? search_try(search, &plan)
                       : NULL;
    search->limits.has_seen_enough = NULL;
    if (!trial)
        return false;
    settler->tries++;
    bool is_better = !is_no_better(settler, trial->run->events) && does_the_work(settler, trial);
    if (is_better) {
        note_avoided(settler, trial);
        trial->promise = settler->trial->promise;
    } else if (settler->lessons) {
        learn(settler, trial);
    }
    trial_free(is_better ? settler->trial : trial);
    settler->trial = is_better ? trial : settler->trial;
    return is_better;
}

static bool try_value(Settler *settler, SymbolSet symbols, int64_t value) {
    Plan plan = settler->trial->plan;
    FOR_EACH_SYMBOL (symbol, symbols) {
        FlowRange range = symbol_range(settler->search->model, symbol);
        plan.point.values[symbol] = symbol_bit(symbol) & settler->search->model->floats
                                        ? value
                                        : CLAMP(value, range.low, range.high);
    }
    // Of several, those that choose the way to the fault must be free to go back.
    SymbolSet choosing = 0;
    for (guint i = 0; i < settler->musts->len && symbols_count(symbols) > 1; i++) {
        const Term *must = settler->musts->pdata[i];
        choosing |= must && !term_value(must, &plan.point) ? must->symbols : 0;
    }
    plan.pinned |= symbols & ~choosing;
    return try_plan(settler, plan);
}

// Each side is changed alone before the shapes that are only a little less likely are, and those
// that break more clauses come last.
static unsigned list_other_shapes(const Settler *settler, const Shape **others) {
    const GArray *shapes = settler->search->shapes;
    const Shape *first = &g_array_index(shapes, Shape, 0);
    const int64_t *own = &settler->trial->plan.point.values[SYMBOL_LOCAL_SIZE];
    unsigned count = 0;
    for (guint i = 0; i < 3 * shapes->len && count < MAX_VALUES; i++) {
        const Shape *shape = &g_array_index(shapes, Shape, i % shapes->len);
        unsigned changes = 0, stretches = 0;
        for (unsigned d = 0; d < 3; d++) {
            changes += shape->size[d] != own[d];
            stretches += shape->size[d] * own[0] != shape->size[0] * own[d] && own[d] > 1;
        }
        bool is_near = stretches == 0 || changes == 1;
        unsigned round = shape->demerits[1] > first->demerits[1] ? 3 - is_near : !is_near;
        if (changes > 0 && round == i / shapes->len && shape->demerits[0] <= first->demerits[0])
            others[count++] = shape;
    }
    return count;
}

// A group that sums up a whole dimension into one place may be meant to be the only one there.
static bool try_fewest_groups(Settler *settler, SymbolSet counts) {
    Plan plan = settler->trial->plan;
    FOR_EACH_SYMBOL (groups, counts) {
        bool sums_up =
            settler->faults.crosses_groups &&
            !(settler->faults.place & symbol_bit(groups - SYMBOL_GROUP_COUNT + SYMBOL_LOCAL_SIZE));
        plan.point.values[groups] = sums_up ? 1 : symbol_range(settler->search->model, groups).low;
    }
    plan.pinned = (plan.pinned & ~(SymbolSet)GROUP_COUNTS) | counts;
    return try_plan(settler, plan);
}

static bool try_shape(Settler *settler, const Shape *shape) {
    Plan plan = settler->trial->plan;
    const int64_t *own = &plan.point.values[SYMBOL_LOCAL_SIZE];
    if (settler->faults.is_by_chance &&
        (int64_t)shape->size[0] * shape->size[1] * shape->size[2] < own[0] * own[1] * own[2])
        return false;
    shape_apply(settler->search->model, shape, &plan.point);
    return try_plan(settler, plan);
}

// The clauses all at once, where mending them one by one has failed.
static bool try_solver(Settler *settler) {
    const Model *model = settler->search->model;
    Plan plan = settler->trial->plan;
    g_autoptr(GPtrArray) conditions = g_ptr_array_copy(model->assumptions, NULL, NULL);
    SymbolSet open = 0;
    for (guint i = 0; i < settler->musts->len; i++)
        if (settler->musts->pdata[i])
            g_ptr_array_add(conditions, settler->musts->pdata[i]);
    for (guint i = 0; i < model->clauses->len; i++) {
        const Term *clause = g_array_index(model->clauses, Clause, i).condition;
        if (!(clause->symbols & settler->faults.place & ~(SymbolSet)GEOMETRY))
            continue;
        g_ptr_array_add(conditions, (void *)clause);
        open |= term_value(clause, &plan.point) ? 0 : clause->symbols;
    }
    open &= model->free & ~(SymbolSet)GEOMETRY;
    return open && model_solve(model, conditions, open, &plan.point) == SOLVED &&
           try_plan(settler, plan);
}

// Each run that still has a fault teaches one more condition.
static bool try_lessons(Settler *settler) {
    g_autoptr(GPtrArray) lessons = g_ptr_array_new();
    Plan plan = settler->trial->plan;
    bool is_over = false;
    settler->lessons = lessons;
    learn(settler, settler->trial);
    for (guint known = 0; !is_over && lessons->len > known;) {
        known = lessons->len;
        is_over = try_plan(settler, plan);
    }
    settler->lessons = NULL;
    return is_over;
}

static bool improve(Settler *settler, SymbolSet all) {
    const Model *model = settler->search->model;
    const Point point = settler->trial->plan.point;
    SymbolSet place = settler->faults.place & all;
    SymbolSet integers = all & ~(SymbolSet)GEOMETRY & ~model->floats;
    find_musts(settler);
    FOR_EACH_SYMBOL (groups, all & GROUP_COUNTS)
        if (try_fewest_groups(settler, symbol_bit(groups)) ||
            try_fewest_groups(settler, all & GROUP_COUNTS & ~symbol_bit(groups)))
            return true;
    if (try_lessons(settler) || try_solver(settler))
        return true;
    const Shape *shapes[MAX_VALUES];
    unsigned shape_count = all & LOCAL_SIZES ? list_other_shapes(settler, shapes) : 0;
    int64_t values[MAX_SYMBOLS][MAX_VALUES];
    unsigned counts[MAX_SYMBOLS];
    all &= ~(SymbolSet)(LOCAL_SIZES | GROUP_COUNTS);
    FOR_EACH_SYMBOL (symbol, all)
        counts[symbol] = likely_values(model, &point, symbol, integers, values[symbol]);
    const int64_t common[] = {1, point.values[SYMBOL_LOCAL_SIZE], 0, 2};
    for (unsigned turn = 0; turn < MAX_VALUES; turn++) {
        if (turn < shape_count && try_shape(settler, shapes[turn]))
            return true;
        if (turn < G_N_ELEMENTS(common) && symbols_count(place & integers) > 1 &&
            try_value(settler, place & integers, common[turn]))
            return true;
        FOR_EACH_SYMBOL (symbol, turn < MAX_WAY_VALUES ? all : all & place)
            if (turn < counts[symbol] &&
                try_value(settler, symbol_bit(symbol), values[symbol][turn]))
                return true;
    }
    return false;
}

// A guard that parts a group keeps some of it from a barrier, whatever the other values are.
static bool is_parted(const Search *search, const Trial *trial) {
    bool parts = false;
    const Flow *flow = search->build.flow;
    for (guint i = 0; i < trial->run->events->len && trial->promise.kind == PROMISE_SPLIT; i++) {
        const Event *event = &g_array_index(trial->run->events, Event, i);
        IrBlockId guard = trial->promise.block, block = flow->kernel->insts[event->inst].block;
        IrBlockId meeting = flow->blocks[guard].post_dominator;
        parts |= event->kind == EVENT_DIVERGENCE && block != guard &&
                 event->mismatch == MISMATCH_ARRIVAL && flow_dominates(flow, guard, block) &&
                 (meeting == FLOW_NO_BLOCK || !flow_dominates(flow, meeting, block));
    }
    return parts;
}

void settle(Search *search, Trial **trial) {
    g_autoptr(GPtrArray) musts = g_ptr_array_new();
    Settler settler = {search, *trial, .musts = musts};
    bool is_open = !is_parted(search, *trial);
    SymbolSet varied = 0;
    int64_t reserve = search->stops_at ? 0 : search->reserve, own = search->steps_left;
    search->steps_left = MAX(own, 0) + reserve;
    while (is_open && !is_spent(&settler)) {
        settler.faults = count_faults(search, settler.trial->run->events);
        SymbolSet all = settler.faults.place | settler.faults.way, few = settler.faults.narrowest;
        // So that a fault with few ways out is settled even if another uses up the steps.
        if (few != all && (few & ~varied) && improve(&settler, few))
            continue;
        varied = few != all ? few : 0;
        is_open = all && improve(&settler, all);
    }
    int64_t spent = MAX(own, 0) + reserve - search->steps_left;
    search->reserve -= CLAMP(spent - MAX(own, 0), 0, reserve);
    search->steps_left = own - spent;
    g_hash_table_remove_all(search->tried);
    *trial = settler.trial;
    (*trial)->is_settled = !is_open;
    (*trial)->varied = varied;
}
