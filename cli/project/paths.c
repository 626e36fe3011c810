#include "cli/project/paths.h"

#include <fnmatch.h>
#include <string.h>

// After a mismatch, only the latest "**" has to take one more name.
static bool parts_match(char **pattern, char **names) {
    char **after_stars = NULL;
    char **resume = NULL;
    while (*names) {
        if (*pattern && g_str_equal(*pattern, "**")) {
            after_stars = ++pattern;
            resume = names;
        } else if (*pattern && fnmatch(*pattern, *names, 0) == 0) {
            pattern++;
            names++;
        } else if (after_stars) {
            pattern = after_stars;
            names = ++resume;
        } else {
            return false;
        }
    }
    return !*pattern;
}

bool glob_matches(const char *pattern, const char *path, bool is_folder) {
    g_autofree char *bare = g_strdup(pattern);
    if (g_str_has_suffix(bare, "/")) {
        if (!is_folder)
            return false;
        bare[strlen(bare) - 1] = '\0';
    }
    if (!strchr(bare, '/')) {
        const char *slash = strrchr(path, '/');
        return fnmatch(bare, slash ? slash + 1 : path, 0) == 0;
    }
    g_auto(GStrv) parts = g_strsplit(bare + (*bare == '/'), "/", -1);
    g_auto(GStrv) names = g_strsplit(path, "/", -1);
    return parts_match(parts, names);
}

bool glob_covers(const char *pattern, const char *path) {
    g_autofree char *prefix = g_strdup(path);
    for (bool is_folder = false;; is_folder = true) {
        if (glob_matches(pattern, prefix, is_folder))
            return true;
        char *slash = strrchr(prefix, '/');
        if (!slash)
            return false;
        *slash = '\0';
    }
}
