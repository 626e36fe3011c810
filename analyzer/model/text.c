// Terms as C expressions, and the model as `--emit model` prints it.
#include "analyzer/inputs/scalars.h"
#include "analyzer/model/model.h"

typedef enum {
    BINDS_AS_CHOICE,
    BINDS_AS_ANY,
    BINDS_AS_ALL,
    BINDS_AS_COMPARISON,
    BINDS_AS_SUM,
    BINDS_AS_PRODUCT,
    BINDS_TIGHTLY,
} Binding;

static void append(const Model *model, const Term *term, Binding least, GString *out);

// The summands whose scale has this sign, made positive; or 0 if there are none.
static void append_side(const Model *model, const Term *term, int sign, int64_t constant,
                        GString *out) {
    size_t start = out->len;
    for (unsigned i = 0; i < term_summands(term); i++) {
        TermPart part = term_summand(term, i);
        if (part.scale * sign < 0)
            continue;
        g_string_append(out, out->len > start ? " + " : "");
        if (part.scale != sign)
            g_string_append_printf(out, "%" PRId64 " * ", part.scale * sign);
        bool is_scaled_quotient = part.scale != sign && part.term->kind != TERM_PRODUCT;
        append(model, part.term, is_scaled_quotient ? BINDS_TIGHTLY : BINDS_AS_PRODUCT, out);
    }
    if (out->len == start)
        g_string_append_printf(out, "%" PRId64, constant);
    else if (constant != 0)
        g_string_append_printf(out, " %c %" PRId64, constant > 0 ? '+' : '-', ABS(constant));
}

static unsigned count_signs(const Term *term, int sign) {
    unsigned count = 0;
    for (unsigned i = 0; i < term_summands(term); i++)
        count += term_summand(term, i).scale * sign > 0;
    return count;
}

static void append_sum(const Model *model, const Term *term, GString *out) {
    bool leads = count_signs(term, 1) == 0;
    append_side(model, term, 1, leads ? term->number : 0, out);
    for (unsigned i = 0; i < term->count; i++) {
        if (term->parts[i].scale > 0)
            continue;
        g_string_append(out, " - ");
        if (term->parts[i].scale != -1)
            g_string_append_printf(out, "%" PRId64 " * ", -term->parts[i].scale);
        append(model, term_operand(term, i),
               term_operand(term, i)->kind == TERM_PRODUCT ? BINDS_AS_PRODUCT : BINDS_TIGHTLY, out);
    }
    if (!leads && term->number != 0)
        g_string_append_printf(out, " %c %" PRId64, term->number > 0 ? '+' : '-',
                               ABS(term->number));
}

// The shorter side goes first, as in "pitch >= width + 2" and "local_size.x <= 16".
static void append_comparison(const Model *model, const Term *term, GString *out) {
    const Term *gap = term_operand(term, 0);
    unsigned above = count_signs(gap, 1), below = count_signs(gap, -1);
    int sign = above > 0 && (below == 0 || above <= below) ? 1 : -1;
    append_side(model, gap, sign, 0, out);
    g_string_append(out, term->kind == TERM_ZERO      ? " == "
                         : term->kind == TERM_NONZERO ? " != "
                         : sign > 0                   ? " >= "
                                                      : " <= ");
    append_side(model, gap, -sign, -sign * term_constant(gap), out);
}

static void append_leaf(const Model *model, const Term *term, GString *out) {
    if (term->kind == TERM_SYMBOL)
        g_string_append(out, model->symbols[term->number].name);
    else if (term->kind == TERM_LOCAL_ID || term->kind == TERM_GROUP_ID)
        g_string_append_printf(out, "%s_id.%c", term->kind == TERM_LOCAL_ID ? "local" : "group",
                               "xyz"[term->number]);
    else
        g_string_append_printf(out, "%s%" PRId64,
                               term->kind == TERM_TURN   ? "turn"
                               : term->kind == TERM_DATA ? "data%"
                                                         : "%",
                               term->number);
}

static void append(const Model *model, const Term *term, Binding least, GString *out) {
    static const struct {
        const char *before, *between[2], *after;
        Binding binding, operands;
    } forms[] = {
        [TERM_SUM] = {.binding = BINDS_AS_SUM},
        [TERM_PRODUCT] = {"", {" * ", " * "}, "", BINDS_AS_PRODUCT, BINDS_TIGHTLY},
        [TERM_DIV] = {"", {" / "}, "", BINDS_AS_PRODUCT, BINDS_TIGHTLY},
        [TERM_REM] = {"", {" % "}, "", BINDS_AS_PRODUCT, BINDS_TIGHTLY},
        [TERM_MIN] = {"min(", {", "}, ")", BINDS_TIGHTLY, BINDS_AS_CHOICE},
        [TERM_MAX] = {"max(", {", "}, ")", BINDS_TIGHTLY, BINDS_AS_CHOICE},
        [TERM_AND] = {"(", {" & "}, ")", BINDS_TIGHTLY, BINDS_TIGHTLY},
        [TERM_OR] = {"(", {" | "}, ")", BINDS_TIGHTLY, BINDS_TIGHTLY},
        [TERM_XOR] = {"(", {" ^ "}, ")", BINDS_TIGHTLY, BINDS_TIGHTLY},
        [TERM_POWER] = {"(1 << ", {""}, ")", BINDS_TIGHTLY, BINDS_TIGHTLY},
        [TERM_CHOICE] = {"", {" ? ", " : "}, "", BINDS_AS_CHOICE, BINDS_AS_ANY},
        [TERM_NONNEGATIVE] = {.binding = BINDS_AS_COMPARISON},
        [TERM_ZERO] = {.binding = BINDS_AS_COMPARISON},
        [TERM_NONZERO] = {.binding = BINDS_AS_COMPARISON},
        [TERM_ALL] = {"", {" && "}, "", BINDS_AS_ALL, BINDS_AS_ALL},
        [TERM_ANY] = {"", {" || "}, "", BINDS_AS_ANY, BINDS_AS_ANY},
    };
    if (term_is_leaf(term)) {
        append_leaf(model, term, out);
        return;
    }
    bool is_enclosed =
        forms[term->kind].binding < least && !(term->count == 0 && term->number >= 0);
    g_string_append(out, is_enclosed ? "(" : "");
    if (term->kind == TERM_SUM) {
        append_sum(model, term, out);
    } else if (!forms[term->kind].before) {
        append_comparison(model, term, out);
    } else {
        for (unsigned i = 0; i < term->count; i++) {
            g_string_append(out, i ? forms[term->kind].between[i > 1] : forms[term->kind].before);
            append(model, term_operand(term, i), forms[term->kind].operands, out);
        }
        g_string_append(out, forms[term->kind].after);
    }
    g_string_append(out, is_enclosed ? ")" : "");
}

char *model_text(const Model *model, const Term *term) {
    GString *out = g_string_new(NULL);
    append(model, term, BINDS_AS_CHOICE, out);
    return g_string_free(out, false);
}

char *model_value_text(const Model *model, unsigned index, const Point *point) {
    const Symbol *symbol = &model->symbols[index];
    GString *out = g_string_new(symbol->name);
    g_string_append(out, " == ");
    if (ir_type_is_float(symbol->type))
        scalar_format(scalar_layout(symbol->type, true), (uint64_t)point->values[index], out);
    else
        g_string_append_printf(out, "%" PRId64, point->values[index]);
    return g_string_free(out, false);
}

static void print_row(const Model *model, const char *word, const Term *term, IrValue inst,
                      GString *out) {
    g_string_append_printf(out, "    %-9s ", word);
    append(model, term, BINDS_AS_CHOICE, out);
    if (inst != IR_NONE)
        g_string_append_printf(out, "  ; line %u", ir_position(model->kernel, inst).line);
    g_string_append_c(out, '\n');
}

static void print_access(const Model *model, const ModelAccess *access, GString *out) {
    const IrObject *object = &model->kernel->objects[access->object];
    g_string_append_printf(
        out, "    %-9s %s at %s ", access->writes ? "writes" : "reads", object->name,
        object->space != SPACE_IMAGE ? "byte" : (const char *[]){"x", "y", "z"}[access->dimension]);
    append(model, access->offset, BINDS_AS_CHOICE, out);
    const char *word = " if ";
    for (IrBlockId at = model->guarded[model->kernel->insts[access->inst].block]; at;
         at = model->guarded[model->flow->blocks[at].dominator], word = " && ") {
        g_string_append(out, word);
        append(model, model->gates[at], BINDS_AS_ALL, out);
    }
    g_string_append_printf(out, "  ; line %u", ir_position(model->kernel, access->inst).line);
    if (access->interval != IR_NONE)
        g_string_append_printf(out, ", after the barrier at line %u",
                               ir_position(model->kernel, access->interval).line);
    g_string_append_c(out, '\n');
}

void model_print(const Model *model, GString *out) {
    static const char *const origins[] = {"free", "source", "stated"};
    static const char *const needs[] = {"bounds",  "apart",  "aligned",
                                        "divisor", "filled", "no wrap"};
    static const char *const promises[] = {"arm", "twice", "split", "end"};
    g_string_append(out, "  symbols\n");
    for (unsigned i = 0; i < model->symbol_count; i++) {
        const Symbol *symbol = &model->symbols[i];
        bool has_value = symbol->origin != ORIGIN_FREE && symbol->kind != SYMBOL_DATA;
        g_autofree char *text = has_value ? model_value_text(model, i, &model->fixed) : NULL;
        if (i != SYMBOL_OTHER_DATA)
            g_string_append_printf(out, "    %-9s %s\n", origins[symbol->origin],
                                   text ? text : symbol->name);
    }
    for (guint i = 0; i < model->assumptions->len; i++)
        print_row(model, "assumed", model->assumptions->pdata[i], IR_NONE, out);
    g_string_append(out, "  accesses\n");
    for (guint i = 0; i < model->accesses->len; i++)
        print_access(model, &g_array_index(model->accesses, ModelAccess, i), out);
    g_string_append(out, "  clauses\n");
    for (guint i = 0; i < model->clauses->len; i++) {
        const Clause *clause = &g_array_index(model->clauses, Clause, i);
        print_row(model, needs[clause->need], clause->condition, clause->inst, out);
    }
    g_string_append(out, "  promises\n");
    for (guint i = 0; i < model->promises->len; i++) {
        const Promise *promise = &g_array_index(model->promises, Promise, i);
        if (promise->kind < WISH_ENOUGH)
            print_row(model, promises[promise->kind],
                      promise->aim ? promise->aim : promise->condition, promise->inst, out);
    }
}
