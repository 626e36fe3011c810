#include "cli/record/portable.h"

#include "base/recording.h"
#include "cli/project/paths.h"

void portable_init(Portable *portable, const char *recording) {
    *portable = (Portable){path_absolute_parent(recording), g_ptr_array_new_with_free_func(g_free),
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    g_autofree char *here = g_get_current_dir();
    g_autofree char *repository = path_find_upwards(here, ".git");
    portable_add_root(portable, repository ?: here);
}

void portable_clear(Portable *portable) {
    g_free(portable->home);
    g_ptr_array_unref(portable->roots);
    g_hash_table_unref(portable->names);
}

static bool is_inside(const Portable *portable, const char *absolute) {
    for (guint i = 0; i < portable->roots->len; i++)
        if (path_is_within(absolute, portable->roots->pdata[i]))
            return true;
    return false;
}

void portable_add_root(Portable *portable, const char *folder) {
    if (!is_inside(portable, folder))
        g_ptr_array_add(portable->roots, g_strdup(folder));
}

void portable_keep_names(Portable *portable, const char *spelled) {
    g_auto(GStrv) steps = g_strsplit(spelled, "/", -1);
    for (char **step = steps; *spelled != '/' && *step && step[1]; step++)
        g_hash_table_insert(portable->names, g_strdup(*step), g_strdup(*step));
}

char *portable_path(Portable *portable, const char *absolute, bool is_folder) {
    g_autofree char *plain = g_canonicalize_filename(absolute, NULL);
    if (is_inside(portable, plain))
        return path_relative(plain, portable->home);
    g_auto(GStrv) steps = g_strsplit(plain + 1, "/", -1);
    GString *path = g_string_new(RECORDING_OUTSIDE);
    for (char **step = steps; *step; step++) {
        bool is_file = !is_folder && !step[1];
        if (!is_file && !g_hash_table_contains(portable->names, *step))
            g_hash_table_insert(portable->names, g_strdup(*step),
                                g_strdup_printf("%u", g_hash_table_size(portable->names) + 1));
        g_string_append_printf(
            path, "/%s", is_file ? *step : (char *)g_hash_table_lookup(portable->names, *step));
    }
    return g_string_free(path, false);
}

static gboolean respell(const GMatchInfo *match, GString *out, void *portable) {
    g_autofree char *absolute = g_match_info_fetch(match, 2);
    g_autofree char *directive = g_match_info_fetch(match, 1);
    g_autofree char *path = portable_path(portable, absolute, false);
    g_string_append_printf(out, "%s%s", directive, path);
    return false;
}

char *portable_text(Portable *portable, const char *text) {
    g_autoptr(GRegex) pattern =
        g_regex_new("^([ \\t]*#[ \\t]*(?:include|(?:line[ \\t]+)?\\d+)[ \\t]*[\"<])(/[^\">\\n]+)",
                    G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    return g_regex_replace_eval(pattern, text, -1, 0, 0, respell, portable, NULL);
}
