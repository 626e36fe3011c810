// `signal[id] * taps[k]` is a fault and `gain[id] * signal[k]` is not, yet they have one shape.
// This file weighs the signs of which is meant: the loop's bounds, the table's size, and the names.
#include "checks/intent/uniform_index/suspect.h"

#include <string.h>

enum {
    MAX_TAPS = 64, // a longer table is data
};

// A word of up to two letters must be the whole name, and one of three its start or its end.
static const char *const weight_words[] = {"weight", "coef",   "gain",    "scale", "factor", "amp",
                                           "wt",     "alpha",  "kern",    "filt",  "tap",    "mask",
                                           "gauss",  "window", "stencil", "w",     NULL};
static const char *const data_words[] = {"src",   "source", "input", "signal", "sample",
                                         "image", "img",    "pixel", "frame",  "data",
                                         "in",    "x",      NULL};

static const char *const vector_words[] = {"vec", "src", "input", "in", "x", "v", NULL};
static const char *const matrix_words[] = {"mat", "weight", "a", "m", "w", NULL};

static bool is_named(const Loop *loop, IrValue read, const char *const *words) {
    g_autofree char *path = access_name(loop->flow, ir_arg(loop->kernel, read, 0));
    const char *dot = strrchr(path, '.');
    g_autofree char *name = g_ascii_strdown(path, -1);
    const char *member = dot != NULL ? name + (dot - path) + 1 : name;
    for (; *words != NULL; words++) {
        size_t length = strlen(*words);
        if (length <= 2   ? strcmp(member, *words) == 0
            : length == 3 ? g_str_has_prefix(member, *words) || g_str_has_suffix(member, *words)
                          : strstr(name, *words) != NULL)
            return true;
    }
    return false;
}

// The counter runs from -r, or from id - r, to as far on the other side.
static bool is_window(const Loop *loop) {
    FlowPolynomial start;
    flow_polynomial(loop->flow, loop->counter->initial, &start);
    bool starts_before = start.constant < 0;
    for (unsigned i = 0; i < start.term_count; i++)
        starts_before |= start.terms[i].scale < 0;
    return starts_before && loop->counter->op == IR_ADD;
}

bool is_data_under_weights(const Loop *loop, IrValue read, IrValue weights) {
    if (!(index_traits(loop->flow, read) & (TRAIT_LOCAL | TRAIT_GROUP)) ||
        is_named(loop, read, weight_words))
        return false;
    if (weights == IR_NONE || is_window(loop) || loop->kernel->insts[read].op == IR_IMAGE_READ)
        return true;
    bool reads_data = is_named(loop, read, data_words);
    if (loop->kernel->insts[weights].op == IR_PHI)
        return reads_data;
    bool has_weights = is_named(loop, weights, weight_words);
    if (loop->trips > MAX_TAPS)
        return reads_data && has_weights;
    bool is_own_table = !(loop->flow->traits[weights] & TRAIT_DATA);
    return has_weights || is_own_table || (reads_data && !is_named(loop, weights, data_words));
}

bool is_vector_under_rows(const Loop *loop, IrValue read, IrValue rows) {
    if (is_named(loop, read, weight_words) || loop->kernel->insts[read].op != IR_LOAD)
        return false;
    const IrObject *object = accessed_object(loop->flow, read);
    if (object != NULL && object->space == SPACE_PRIVATE && spans_array(loop, read))
        return (loop->flow->traits[read] & (TRAIT_LOCAL | TRAIT_GROUP | TRAIT_DATA)) != 0;
    return flow_read_source(loop->kernel, rows) != IR_NONE && is_named(loop, read, vector_words) &&
           is_named(loop, rows, matrix_words);
}
