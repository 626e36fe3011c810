// Groups targets by the macros that a source can tell them apart with.
#include "analyzer/target/profile.h"

#include <inttypes.h>

static void variant_free(void *pointer) {
    TargetVariant *variant = pointer;
    g_clear_pointer(&variant->targets, target_set_free);
    g_strfreev(variant->lacked);
    g_strfreev(variant->unlisted);
    g_strfreev(variant->defined);
    g_free(variant);
}

static TargetVariant *view_of(const TargetProfile *profile, const GArray *macros) {
    g_autoptr(GStrvBuilder) lacked = g_strv_builder_new();
    g_autoptr(GStrvBuilder) unlisted = g_strv_builder_new();
    g_autoptr(GStrvBuilder) defined = g_strv_builder_new();
    for (unsigned i = 0; profile && i < macros->len; i++) {
        const TestedMacro *macro = &g_array_index(macros, TestedMacro, i);
        MacroState state = profile_macro(profile, macro->name);
        if (state == MACRO_LACKED) {
            g_strv_builder_add(lacked, macro->name);
        } else if (state == MACRO_UNLISTED && !macro->source_defines) {
            g_strv_builder_add(unlisted, macro->name);
        } else if (state == MACRO_DEFINED && g_str_equal(macro->name, OPENCL_VERSION_MACRO)) {
            g_autofree char *definition =
                g_strdup_printf("%s=%" PRId64, macro->name, profile_opencl_version(profile));
            g_strv_builder_add(defined, definition);
        } else if (state == MACRO_DEFINED) {
            g_strv_builder_add(defined, macro->name);
        }
    }
    TargetVariant *view = g_new(TargetVariant, 1);
    *view = (TargetVariant){NULL, g_strv_builder_end(lacked), g_strv_builder_end(unlisted),
                            g_strv_builder_end(defined)};
    return view;
}

static bool same_names(char **a, char **b) {
    return g_strv_equal((const char *const *)a, (const char *const *)b);
}

// Takes over `view`.
static TargetVariant *variant_for(GPtrArray *variants, TargetVariant *view, bool named) {
    for (unsigned i = 0; i < variants->len; i++) {
        TargetVariant *variant = variants->pdata[i];
        if (same_names(variant->lacked, view->lacked) &&
            same_names(variant->unlisted, view->unlisted) &&
            same_names(variant->defined, view->defined)) {
            variant_free(view);
            return variant;
        }
    }
    view->targets = target_set_new(named);
    g_ptr_array_add(variants, view);
    return view;
}

GPtrArray *target_set_variants(const TargetSet *set, Api api, const GArray *macros) {
    GPtrArray *variants = g_ptr_array_new_with_free_func(variant_free);
    for (unsigned i = 0; i < set->targets->len; i++) {
        TargetVariant *view = view_of(target_profile(set, i, api), macros);
        TargetVariant *variant = variant_for(variants, view, set->named);
        g_ptr_array_add(variant->targets->targets, set->targets->pdata[i]);
    }
    return variants;
}
