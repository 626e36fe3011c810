// The text of `kcheck list targets`: a table of the main facts, or every fact with its source.
#include "analyzer/target/target.h"

#include <inttypes.h>

enum {
    KIB = 1024,
    FACT_WIDTH = 27,
    VALUE_WIDTH = 12,
};

static const struct {
    TargetFact fact;
    const char *heading;
} columns[] = {
    {FACT_FP64, "fp64"},        {FACT_INT64, "int64"},        {FACT_INT64_ATOMICS, "atomic64"},
    {FACT_FP16, "fp16"},        {FACT_LOCAL_MEMORY, "local"}, {FACT_CONSTANT_SIZE, "constant"},
    {FACT_GROUP_SIZE, "group"},
};

static char *exact_text(const TargetProfile *profile, TargetFact fact) {
    int64_t value = profile->facts[fact];
    if (value == TARGET_UNKNOWN)
        return g_strdup("?");
    if (target_fact_is_feature(fact))
        return g_strdup(value ? "yes" : "no");
    return g_strdup_printf("%" PRId64, value);
}

static char *short_text(const TargetProfile *profile, TargetFact fact) {
    int64_t value = profile->facts[fact];
    if ((fact != FACT_LOCAL_MEMORY && fact != FACT_CONSTANT_SIZE) || value < KIB)
        return exact_text(profile, fact);
    const char *unit = "KMGTPE";
    for (; value >= (int64_t)KIB * KIB; value /= KIB)
        unit++;
    return g_strdup_printf("%" PRId64 " %ciB", (value + KIB / 2) / KIB, *unit);
}

static void append_row(GString *out, const TargetProfile *profile, int name_width) {
    g_string_append_printf(out, "%-*s  %-7s", name_width, profile->target,
                           target_api_key(profile->api));
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        g_autofree char *text = short_text(profile, columns[i].fact);
        g_string_append_printf(out, " %-9s", text);
    }
    g_autofree char *smallest = exact_text(profile, FACT_SUBGROUP_MIN);
    g_autofree char *largest = exact_text(profile, FACT_SUBGROUP_MAX);
    g_string_append_printf(out, " %s", smallest);
    if (!g_str_equal(smallest, largest))
        g_string_append_printf(out, "-%s", largest);
    g_string_append_c(out, '\n');
}

static void append_table(const TargetSet *set, GString *out) {
    size_t name_width = strlen("target");
    for (unsigned i = 0; i < set->targets->len; i++)
        name_width = MAX(name_width, strlen(((const Target *)set->targets->pdata[i])->name));
    g_string_append_printf(out, "%-*s  %-7s", (int)name_width, "target", "api");
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        g_string_append_printf(out, " %-9s", columns[i].heading);
    g_string_append(out, " subgroup\n");
    for (unsigned i = 0; i < set->targets->len; i++) {
        const Target *target = set->targets->pdata[i];
        for (unsigned api = 0; api < TARGET_API_COUNT; api++)
            if (target->profiles[api])
                append_row(out, target->profiles[api], (int)name_width);
    }
}

// Facts stand under their source, and the sources in the order of their first fact.
static void append_profile(const TargetProfile *profile, GString *out) {
    bool shown[FACT_COUNT] = {0};
    for (unsigned first = 0; first < FACT_COUNT; first++) {
        if (shown[first] || profile->facts[first] == TARGET_UNKNOWN)
            continue;
        g_string_append_printf(out, "  %s, from %s\n", target_api_key(profile->api),
                               profile->sources[first]);
        for (unsigned fact = first; fact < FACT_COUNT; fact++) {
            if (profile->facts[fact] == TARGET_UNKNOWN ||
                profile->sources[fact] != profile->sources[first])
                continue;
            g_autofree char *text = exact_text(profile, fact);
            g_string_append_printf(out, "    %-*s%-*s%s\n", FACT_WIDTH, target_fact_key(fact),
                                   VALUE_WIDTH, text, target_fact_title(fact));
            shown[fact] = true;
        }
    }
    if (!profile->extensions)
        return;
    g_string_append_printf(out, "  %s extensions, from %s\n", target_api_key(profile->api),
                           profile->extensions_source);
    for (const char *const *name = profile->extensions; *name; name++)
        g_string_append_printf(out, "    %s\n", *name);
}

void target_set_describe(const TargetSet *set, bool in_full, GString *out) {
    if (!in_full) {
        append_table(set, out);
        return;
    }
    for (unsigned i = 0; i < set->targets->len; i++) {
        const Target *target = set->targets->pdata[i];
        g_string_append_printf(out, "%s%s%s%s\n", i ? "\n" : "", target->name,
                               *target->description ? ": " : "", target->description);
        for (unsigned api = 0; api < TARGET_API_COUNT; api++)
            if (target->profiles[api])
                append_profile(target->profiles[api], out);
    }
}
