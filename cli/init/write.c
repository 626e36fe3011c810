#include "cli/init/write.h"

#include "cli/output.h"

// A JSON string is a YAML string.
static void append_quoted(GString *out, const char *text) {
    json_auto_t *string = json_text(text);
    char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    g_string_append(out, quoted);
    free(quoted);
}

static void append_pattern(GString *out, const char *indent, const Draft *draft) {
    g_autoptr(GString) pattern = g_string_new("/");
    for (const char *at = draft->path; *at; at++)
        g_string_append_printf(pattern, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    g_string_append_printf(out, "%s- ", indent);
    append_quoted(out, pattern->str);
    g_string_append_c(out, '\n');
}

static void append_needs(GString *out, const Draft *draft, const char *key) {
    bool is_first = true;
    for (guint i = 0; i < draft->needs->len; i++) {
        const Need *need = &g_array_index(draft->needs, Need, i);
        if (!g_str_equal(need->key, key))
            continue;
        if (is_first)
            g_string_append_printf(out, "    %s:\n", key);
        is_first = false;
        append_quoted(g_string_append(out, "      - "), need->value);
        append_printable(g_string_append(out, need->is_guess ? "  # GUESS: " : "  # "),
                         need->reason);
        g_string_append_c(out, '\n');
    }
}

static bool need_the_same(const Draft *one, const Draft *other) {
    bool is_same = one->needs->len == other->needs->len;
    for (guint i = 0; is_same && i < one->needs->len; i++) {
        Need ours = g_array_index(one->needs, Need, i),
             theirs = g_array_index(other->needs, Need, i);
        is_same = ours.value == theirs.value &&
                  (!g_str_equal(ours.key, "define") || ours.reason == theirs.reason);
    }
    return is_same;
}

static void append_overrides(GString *out, const GPtrArray *drafts) {
    g_autofree bool *is_written = g_new0(bool, drafts->len + 1);
    const char *heading = "\noverrides:\n";
    for (guint i = 0; i < drafts->len; i++) {
        const Draft *draft = drafts->pdata[i];
        if (is_written[i] || draft->needs->len == 0)
            continue;
        g_string_append_printf(out, "%s  - files:\n", heading);
        heading = "";
        for (guint j = i; j < drafts->len; j++) {
            if (need_the_same(draft, drafts->pdata[j])) {
                append_pattern(out, "      ", drafts->pdata[j]);
                is_written[j] = true;
            }
        }
        append_needs(out, draft, "target");
        append_needs(out, draft, "include-dir");
        append_needs(out, draft, "include");
        append_needs(out, draft, "define");
    }
}

void init_write(GString *out, const GPtrArray *drafts, const GPtrArray *fragments) {
    g_string_append(out,
                    "# Drafted by 'kcheck init'. A GUESS only makes a file compile: give it your "
                    "host's value.\n"
                    "# 'include' names the sources that are read first, as the host joins them.\n");
    const char *heading = "#\n# Still missing:\n";
    for (guint i = 0; i < drafts->len; i++) {
        const Draft *draft = drafts->pdata[i];
        g_autofree char *lack = draft_lack(draft);
        if (!lack)
            continue;
        g_autofree char *line = g_strdup_printf("#   %s: %s", draft->path, lack);
        append_printable(g_string_append(out, heading), line);
        g_string_append_c(out, '\n');
        heading = "";
    }
    g_string_append(out,
                    "\n# target: [nvidia, amd, intel]  # 'kcheck list targets' shows the others\n");
    if (fragments->len > 0)
        g_string_append(out, "\nexclude:  # these have no kernel, and are checked within the files "
                             "that need them\n");
    for (guint i = 0; i < fragments->len; i++)
        append_pattern(out, "  ", fragments->pdata[i]);
    append_overrides(out, drafts);
}
