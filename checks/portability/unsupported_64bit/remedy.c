#include "checks/portability/unsupported_64bit/remedy.h"

#include "checks/portability/unsupported_64bit/deciding.h"

static const char opening[] = "--fix leaves this constant alone: ";

static void offer_edits(Finding *finding, const GPtrArray *literals) {
    g_autoptr(GHashTable) offered = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < literals->len; i++) {
        const WideUse *literal = literals->pdata[i];
        if (!g_hash_table_add(offered, (void *)literal->edits))
            continue;
        for (uint32_t j = 0; j < literal->edit_count; j++)
            finding_add_edit(finding, literal->edits[j].at, literal->edits[j].replacement);
    }
}

static bool has_edit_at(const Finding *finding, Position at) {
    for (guint i = 0; i < finding->edits->len; i++)
        if (position_compare(g_array_index(finding->edits, Edit, i).at, at) == 0)
            return true;
    return false;
}

// What one kernel does with a literal holds for every kernel that shares it, earlier or later.
static void withdraw_edits(const CheckContext *context, const WideUse *literal,
                           const char *obstacle) {
    const SourceEdit *edits = literal->edits;
    if (literal->edit_count == 0)
        return;
    for (guint i = 0; i < context->findings->len; i++) {
        Finding *earlier = context->findings->pdata[i];
        if (has_edit_at(earlier, edits->at)) {
            g_array_set_size(earlier->edits, 0);
            finding_relate(earlier, literal->at, "%s%s", opening, obstacle);
        }
    }
    const GArray *uses = source_wide_uses(context->source);
    for (guint i = 0; i < uses->len; i++) {
        WideUse *use = &g_array_index(uses, WideUse, i);
        if (use->edits == edits) {
            use->edit_count = 0;
            use->obstacle = obstacle;
            use->obstacle_at = use->at;
        }
    }
}

static const WideUse *first_without_edits(const GPtrArray *literals) {
    for (guint i = 0; i < literals->len; i++)
        if (((const WideUse *)literals->pdata[i])->edit_count == 0)
            return literals->pdata[i];
    return NULL;
}

// All or none, since the edits of a finding must mend it.
void remedy_literals(const CheckContext *context, Finding *finding, const WideUse *shown,
                     const GPtrArray *literals, bool run_differs) {
    Position spelled = shown->spelled_at;
    bool elsewhere = spelled.line && (spelled.line != shown->at.line ||
                                      g_strcmp0(spelled.file, shown->at.file) != 0);
    if (elsewhere)
        finding_relate(finding, spelled, "the double is written here");
    const char *obstacle = run_differs ? "a run with floats differed by more than rounding" : NULL;
    if (!obstacle && rounding_decides(context->kernel))
        obstacle = "a rounded result goes on to be compared, or to become a whole number";
    for (guint i = 0; obstacle && i < literals->len; i++)
        withdraw_edits(context, literals->pdata[i], obstacle);
    const WideUse *kept = first_without_edits(literals);
    if (kept && kept->obstacle)
        finding_relate(finding, kept->obstacle_at, "%s%s", opening, kept->obstacle);
    else if (!kept)
        offer_edits(finding, literals);

    if (finding->edits->len > 0)
        finding_help(finding, "write %s%s%s", shown->as_float, elsewhere ? " in the macro" : "",
                     literals->len > 1 ? ", and make the other constants floats too" : "");
    else
        finding_help(finding,
                     "use a float constant, such as %s, if its range and precision will do",
                     shown->as_float ? shown->as_float : "0.5f, M_PI_F or FLT_EPSILON");
}
