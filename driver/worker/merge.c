// A finding that several variants share appears once, and names the targets of all of them.
#include "driver/worker/merge.h"

static int by_position(const void *a, const void *b) {
    const Position *left = &(*(const Finding *const *)a)->at;
    const Position *right = &(*(const Finding *const *)b)->at;
    int order = g_strcmp0(left->file, right->file);
    if (order != 0)
        return order;
    if (left->line != right->line)
        return left->line < right->line ? -1 : 1;
    return (left->column > right->column) - (left->column < right->column);
}

void sort_findings(GPtrArray *findings) {
    g_ptr_array_sort(findings, by_position);
}

// A fault in the code is the same one even where its wording differs, as by a type's size. A
// finding about targets may name them in its message, so it has to match as a whole.
static char *identity(const Finding *finding) {
    return g_strdup_printf("%s:%u:%u:%s:%d:%s", finding->at.file ? finding->at.file : "",
                           finding->at.line, finding->at.column, finding->check, finding->severity,
                           finding->targets->len > 0 ? finding->message : "");
}

static GHashTable *index_findings(const GPtrArray *findings) {
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < findings->len; i++)
        g_hash_table_insert(index, identity(findings->pdata[i]), findings->pdata[i]);
    return index;
}

// A finding about all of a variant's targets must name them, unless every variant has it.
static void name_targets(Finding *finding, const GPtrArray *indexes, const GPtrArray *builds) {
    g_autofree char *key = identity(finding);
    unsigned sharing = 0;
    for (unsigned i = 0; i < indexes->len; i++) {
        const Finding *twin = g_hash_table_lookup(indexes->pdata[i], key);
        sharing += twin != NULL;
        for (unsigned j = 0; twin && twin != finding && j < twin->targets->len; j++)
            finding_add_target(finding, twin->targets->pdata[j]);
    }
    if (finding->targets->len > 0 || sharing == indexes->len)
        return;
    for (unsigned i = 0; i < indexes->len; i++) {
        const GPtrArray *targets =
            ((const Compilation *)builds->pdata[i])->variant->targets->targets;
        for (unsigned j = 0; g_hash_table_contains(indexes->pdata[i], key) && j < targets->len; j++)
            finding_add_target(finding, ((const Target *)targets->pdata[j])->name);
    }
}

static bool is_in_earlier_variant(const Finding *finding, const GPtrArray *indexes, unsigned own) {
    g_autofree char *key = identity(finding);
    for (unsigned i = 0; i < own; i++)
        if (g_hash_table_contains(indexes->pdata[i], key))
            return true;
    return false;
}

static char *remark_for(const Compilation *build, const char *remark) {
    g_autofree char *names = build_target_names(build);
    return g_strdup_printf("for %s, %s", names, remark);
}

static void merge_kernels(Analysis *into, Analysis *from, const Compilation *build) {
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < into->kernels->len; i++)
        g_hash_table_insert(known, g_array_index(into->kernels, KernelSummary, i).name,
                            GUINT_TO_POINTER(i + 1));
    for (unsigned i = 0; i < from->kernels->len; i++) {
        KernelSummary *kernel = &g_array_index(from->kernels, KernelSummary, i);
        unsigned place = GPOINTER_TO_UINT(g_hash_table_lookup(known, kernel->name));
        if (place == 0) {
            g_array_append_val(into->kernels, *kernel);
            *kernel = (KernelSummary){0};
            continue;
        }
        KernelSummary *twin = &g_array_index(into->kernels, KernelSummary, place - 1);
        if (kernel->remark && !twin->remark)
            twin->remark = remark_for(build, kernel->remark);
    }
}

void merge_variants(GPtrArray *analyses, const GPtrArray *builds) {
    if (analyses->len == 1)
        return;
    g_autoptr(GPtrArray) indexes =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    for (unsigned i = 0; i < analyses->len; i++)
        g_ptr_array_add(indexes, index_findings(((Analysis *)analyses->pdata[i])->findings));

    Analysis *first = analyses->pdata[0];
    for (unsigned i = 1; i < analyses->len; i++) {
        Analysis *other = analyses->pdata[i];
        for (unsigned j = other->findings->len; j-- > 0;)
            if (!is_in_earlier_variant(other->findings->pdata[j], indexes, i))
                g_ptr_array_add(first->findings, g_ptr_array_steal_index_fast(other->findings, j));
        merge_kernels(first, other, builds->pdata[i]);
        if (!first->error)
            first->error = g_steal_pointer(&other->error);
    }
    for (unsigned i = 0; i < first->findings->len; i++)
        name_targets(first->findings->pdata[i], indexes, builds);
    sort_findings(first->findings);
}
