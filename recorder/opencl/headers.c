// Keeps the headers of a program when it is built, since a host may delete them afterwards.
// Without a preprocessor, every #include counts, and a name inside macros is taken as it stands.
#include "recorder/opencl/layer.h"

#include <string.h>
#include <sys/stat.h>

enum {
    MAX_HEADERS = 4096,
    MAX_HEADER_BYTES = 16 << 20,
};

typedef struct {
    GPtrArray *folders;
    GHashTable *seen;
    GRegex *directive;
    json_t *found;
    bool wants_names;
} Collector;

static void scan(Collector *collector, const char *text, const char *folder);

static bool try_folder(Collector *collector, const char *folder, const char *name) {
    g_autofree char *path = g_canonicalize_filename(name, folder);
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    g_autofree char *text = NULL;
    size_t size = 0;
    if (!g_hash_table_add(collector->seen, g_strdup(path)))
        return true;
    if (file.st_size > MAX_HEADER_BYTES || g_hash_table_size(collector->seen) > MAX_HEADERS ||
        !g_file_get_contents(path, &text, &size, NULL)) {
        spool_unfollowed("the header '%s', which is unreadable or past the limits",
                         strrchr(path, '/') + 1);
        return true;
    }
    json_array_append_new(collector->found,
                          json_pack("{s:o, s:o, s:s}", "path", json_bytes(path), "spelled",
                                    json_text(name), "text", spool_bytes(text, size).text));
    g_autofree char *own_folder = g_path_get_dirname(path);
    scan(collector, text, own_folder);
    return true;
}

static bool find(Collector *collector, const char *name, const char *beside) {
    bool is_found = beside && try_folder(collector, beside, name);
    for (guint i = 0; !is_found && i < collector->folders->len; i++)
        is_found = try_folder(collector, collector->folders->pdata[i], name);
    return is_found;
}

// Recursion ends, as each file is scanned once.
static void scan(Collector *collector, const char *text, const char *folder) {
    collector->wants_names |=
        g_regex_match_simple("constant\\b[\\w\\s]*\\*|define[^\\n]*constant\\s*$", text,
                             G_REGEX_RAW | G_REGEX_MULTILINE, 0);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(collector->directive, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        find(collector, name, folder);
    }
}

json_t *headers_collect(const char *source, char **options, bool *wants_names) {
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    for (char **word = options; *word; word++)
        if (g_str_has_prefix(*word, "-I"))
            g_ptr_array_add(folders, g_canonicalize_filename(*word + 2, NULL));
    g_ptr_array_add(folders, g_get_current_dir());
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GRegex) directive = g_regex_new(
        "^[ \\t]*#[ \\t]*include\\b[ \\t]*(?|[\"<]([^\">\\n]+)[\">]|.*?([\\w.+-]+\\.\\w+)\\))",
        G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    Collector collector = {folders, seen, directive, json_array(), false};
    scan(&collector, source, NULL);
    *wants_names |= collector.wants_names;
    return collector.found;
}
