// Lists the shapes that a group may have, by how well they suit the model.
#include "analyzer/search/parts.h"

enum {
    MAX_SIDES = 20,
    LARGEST_GROUP = 1024,
    USUAL_ITEMS = 32,
    USUAL_LOOSE_ITEMS = 16, // in several dimensions, where the work-items never meet
};

// A side along which the work-items cannot be told apart would only repeat the work. Those that
// cooperate tell each other apart by their local ids.
static unsigned used_sides(const Model *model) {
    return model->local_ids | (model->cooperates && model->local_ids ? 0 : model->global_ids);
}

unsigned usual_groups(const Model *model, unsigned dimension) {
    return 1 + ((model->group_ids | model->global_ids) >> dimension & 1);
}

void shape_apply(const Model *model, const Shape *shape, Point *point) {
    for (unsigned d = 0; d < 3; d++) {
        point->values[SYMBOL_LOCAL_SIZE + d] = shape->size[d];
        if (model->given->global_stated)
            point->values[SYMBOL_GROUP_COUNT + d] =
                (int64_t)(MAX(model->given->global_size[d], 1) + shape->size[d] - 1) /
                shape->size[d];
    }
}

typedef struct {
    uint32_t sizes[MAX_SIDES];
    unsigned count;
} Sides;

static void add_side(const Model *model, Sides *sides, unsigned d, int64_t size) {
    bool is_new =
        size >= 1 && size <= LARGEST_GROUP && sides->count < MAX_SIDES &&
        (!model->given->global_stated || MAX(model->given->global_size[d], 1) % size == 0);
    for (unsigned i = 0; i < sides->count; i++)
        is_new &= sides->sizes[i] != size;
    if (is_new)
        sides->sizes[sides->count++] = (uint32_t)size;
}

// The sizes at which a comparison of this side with a constant is on its edge.
static void add_edges(const Model *model, Sides *sides, unsigned d, const Term *term) {
    if (!(term->symbols & symbol_bit(SYMBOL_LOCAL_SIZE + d)) || term_is_leaf(term))
        return;
    if (term->kind == TERM_SUM && term->count == 1 && term_operand(term, 0)->kind == TERM_SYMBOL)
        add_side(model, sides, d, -term->number / term->parts[0].scale);
    for (unsigned i = 0; i < term->count; i++)
        add_edges(model, sides, d, term_operand(term, i));
}

static Sides list_sides(const Model *model, unsigned d, const GPtrArray *const *conditions) {
    Sides sides = {.sizes = {(uint32_t)model->fixed.values[SYMBOL_LOCAL_SIZE + d]}, .count = 1};
    if (!(model->free & LOCAL_SIZES))
        return sides;
    add_side(model, &sides, d, model->kernel->size_hint[d]);
    for (int64_t size = 2; size <= LARGEST_GROUP && (used_sides(model) >> d & 1); size *= 2)
        add_side(model, &sides, d, size);
    add_side(model, &sides, d, (int64_t)model->given->global_size[d]);
    for (guint i = 0; i < model->hints->len; i++)
        if (g_array_index(model->hints, SizeHint, i).dimension == d)
            add_side(model, &sides, d, g_array_index(model->hints, SizeHint, i).size);
    for (unsigned list = 0; list < 3; list++)
        for (guint i = 0; i < conditions[list]->len; i++)
            add_edges(model, &sides, d, conditions[list]->pdata[i]);
    return sides;
}

static int64_t count_broken(const GPtrArray *conditions, const Point *point) {
    int64_t count = 0;
    for (guint i = 0; i < conditions->len; i++)
        count += !term_value(conditions->pdata[i], point);
    return count;
}

// `conditions`: the assumptions, the clauses, and what opens the gates.
static void weigh(const Model *model, const GPtrArray *const *conditions, Shape *shape) {
    Point usual = model->fixed;
    usual.values[SYMBOL_SUBGROUP_SIZE] = model->given->subgroup_size ?: LAUNCH_USUAL_SUBGROUP_SIZE;
    shape_apply(model, shape, &usual);
    Point least = usual;
    int64_t *demerits = shape->demerits;
    int64_t items = 1, longest = 1;
    for (unsigned d = 0; d < 3; d++) {
        unsigned groups = SYMBOL_GROUP_COUNT + d;
        if (model->free & symbol_bit(groups)) {
            usual.values[groups] = usual_groups(model, d);
            least.values[groups] = symbol_range(model, groups).low;
        }
        demerits[0] += (shape->size[d] == 1 && (model->local_ids >> d & 1)) +
                       (usual.values[groups] < symbol_range(model, groups).low);
        demerits[2] += ((shape->size[d] == 1) == (used_sides(model) >> d & 1)) +
                       (usual.values[groups] < usual_groups(model, d));
        demerits[4] -= shape->size[d] == model->kernel->size_hint[d] ? model->hints->len + 1 : 0;
        items *= shape->size[d];
        longest = MAX(longest, shape->size[d] * (d + 2));
    }
    demerits[0] += 8 * count_broken(conditions[0], &usual);
    int64_t broken = count_broken(conditions[1], &usual);
    demerits[1] = broken ? MIN(broken, count_broken(conditions[1], &least)) : 0;
    demerits[2] += broken - demerits[1] +
                   (model->tells_subgroups_apart && items <= usual.values[SYMBOL_SUBGROUP_SIZE]);
    demerits[3] = count_broken(conditions[2], &usual);
    for (guint i = 0; i < model->hints->len; i++) {
        const SizeHint *hint = &g_array_index(model->hints, SizeHint, i);
        demerits[4] -= shape->size[hint->dimension] == hint->size;
    }
    demerits[4] +=
        model->uses_subgroups && shape->size[0] % usual.values[SYMBOL_SUBGROUP_SIZE] != 0;
    bool is_flat = !(used_sides(model) & (used_sides(model) - 1));
    int64_t wanted = model->uses_subgroups ? 2 * usual.values[SYMBOL_SUBGROUP_SIZE]
                     : is_flat             ? USUAL_ITEMS
                     : model->cooperates   ? 2 * USUAL_ITEMS
                                           : USUAL_LOOSE_ITEMS;
    demerits[5] =
        ((MAX(items, wanted) * 8 / MIN(items, wanted) + (items & (items - 1) ? 16 : 0)) << 16) +
        longest;
}

static int by_demerits(const void *a, const void *b) {
    const int64_t *left = ((const Shape *)a)->demerits, *right = ((const Shape *)b)->demerits;
    unsigned at = 0;
    while (at < 5 && left[at] == right[at])
        at++;
    return (left[at] > right[at]) - (left[at] < right[at]);
}

static void add_if_geometric(const Model *model, const Term *condition, GPtrArray *conditions) {
    if (condition && (condition->symbols & model->free & LOCAL_SIZES) &&
        !(condition->symbols & model->free & ~(SymbolSet)GEOMETRY) &&
        !g_ptr_array_find(conditions, condition, NULL))
        g_ptr_array_add(conditions, (void *)condition);
}

GArray *shapes_list(const Model *model) {
    g_autoptr(GPtrArray) assumed = g_ptr_array_new();
    g_autoptr(GPtrArray) needed = g_ptr_array_new();
    g_autoptr(GPtrArray) opening = g_ptr_array_new();
    const GPtrArray *conditions[] = {assumed, needed, opening};
    for (guint i = 0; i < model->assumptions->len; i++)
        add_if_geometric(model, model->assumptions->pdata[i], assumed);
    // The bound of what is read may be far too high, so it must not shut a gate.
    for (guint i = 0; i < model->clauses->len; i++) {
        const Clause *clause = &g_array_index(model->clauses, Clause, i);
        add_if_geometric(model, clause->condition, clause->need == NEED_FILLED ? opening : needed);
    }
    for (IrBlockId block = 0; block < model->kernel->block_count; block++)
        add_if_geometric(model, model->worth[block] ? model->reach[block] : NULL, opening);
    Sides sides[3];
    for (unsigned d = 0; d < 3; d++)
        sides[d] = list_sides(model, d, conditions);
    GArray *shapes = g_array_new(false, false, sizeof(Shape));
    for (unsigned i = 0; i < sides[0].count * sides[1].count * sides[2].count; i++) {
        Shape shape = {.size = {sides[0].sizes[i % sides[0].count],
                                sides[1].sizes[i / sides[0].count % sides[1].count],
                                sides[2].sizes[i / sides[0].count / sides[1].count]}};
        if (i > 0 && shape.size[0] * shape.size[1] * shape.size[2] > LARGEST_GROUP)
            continue;
        weigh(model, conditions, &shape);
        g_array_append_val(shapes, shape);
    }
    g_array_sort(shapes, by_demerits);
    return shapes;
}
