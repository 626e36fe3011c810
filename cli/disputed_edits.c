#include "cli/disputed_edits.h"

#include <stdlib.h>

// Equal for two names of one file. Free the result with g_free.
static char *file_key(const char *path) {
    char *resolved = realpath(path, NULL);
    char *key = g_strdup(resolved ? resolved : path);
    free(resolved);
    return key;
}

static char *place_key(const json_t *object) {
    Place place = place_of(object);
    g_autofree char *file = file_key(place.file);
    return g_strdup_printf("%s:%u:%u", file, place.line, place.column);
}

// An includer's own code may use a source's macros in any way. A header's macros are never edited,
// so for a header it is enough that no includer pins the literal.
static const char *objector(const json_t *edit, const FileCheck *owner, GHashTable *includers,
                            GHashTable *pinners) {
    g_autofree char *place = place_key(edit);
    g_autofree char *file = file_key(place_of(edit).file);
    g_autofree char *own = file_key(owner->path);
    const char *pinner = g_hash_table_lookup(pinners, place);
    return pinner || !g_str_equal(file, own) ? pinner : g_hash_table_lookup(includers, file);
}

static void withdraw(json_t *finding, const char *other) {
    g_autofree char *text =
        g_strdup_printf("--fix leaves this alone: %s uses the same code", other);
    json_object_del(finding, "edits");
    if (!json_object_get(finding, "details"))
        json_object_set_new(finding, "details", json_array());
    json_array_append_new(json_object_get(finding, "details"), json_text(text));
}

void withdraw_disputed_edits(const GPtrArray *checks) {
    g_autoptr(GHashTable) includers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) pinners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    json_t *element = NULL;
    for (unsigned i = 0; i < checks->len; i++) {
        const FileCheck *check = checks->pdata[i];
        FOR_EACH_IN (element, report_file(check->report), "includes")
            g_hash_table_insert(includers, file_key(json_string_value(element)), check->path);
        FOR_EACH_IN (element, report_file(check->report), "pinned")
            g_hash_table_insert(pinners, place_key(element), check->path);
    }
    for (unsigned i = 0; i < checks->len; i++) {
        const FileCheck *check = checks->pdata[i];
        FOR_EACH_IN (element, check->report, "findings") {
            const json_t *edit = NULL;
            FOR_EACH_IN (edit, element, "edits") {
                const char *other = objector(edit, check, includers, pinners);
                if (other)
                    withdraw(element, other);
            }
        }
    }
}
