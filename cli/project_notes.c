#include "cli/project_notes.h"

bool is_project_note(const json_t *finding) {
    return field_text(finding, "topic") && field_is(finding, "severity", "note");
}

static void add_targets(json_t *folded, const json_t *note) {
    json_t *target = NULL;
    FOR_EACH_IN (target, note, "targets")
        if (!field_has(folded, "targets", json_string_value(target)))
            json_array_append(json_object_get(folded, "targets"), target);
}

// The note's own place, as a related one with no message yet.
static json_t *repeat_new(const json_t *note) {
    static const char *const fields[] = {"file",   "file_bytes", "line",
                                         "column", "end_column", "source_line"};
    json_t *place = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        if (json_object_get(note, fields[i]))
            json_object_set(place, fields[i], json_object_get(note, fields[i]));
    json_object_set_new(place, "repeat", json_true());
    json_object_set_new(place, "kernels", json_array());
    return place;
}

static void add_kernels(json_t *place, const json_t *note) {
    json_t *kernel = NULL;
    FOR_EACH_IN (kernel, note, "kernels")
        if (!field_has(place, "kernels", json_string_value(kernel)))
            json_array_append(json_object_get(place, "kernels"), kernel);
    size_t others = MAX(field_count(place, "kernels"), 1) - 1;
    const char *first = json_string_value(json_array_get(json_object_get(place, "kernels"), 0));
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "the same holds for '%s'", first ? first : "");
    if (others > 0)
        g_string_append_printf(text, " and %zu more", others);
    json_object_set_new(place, "message", json_text(text->str));
}

json_t *project_notes_fold(const json_t *notes) {
    json_t *all = json_array();
    g_autoptr(json_t) by_topic = json_object();
    g_autoptr(GHashTable) by_file = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < json_array_size(notes); i++) {
        const json_t *note = json_array_get(notes, i);
        const char *topic = field_text(note, "topic");
        json_t *folded = json_object_get(by_topic, topic);
        if (!folded) {
            json_object_set_new(by_topic, topic, json_deep_copy(note));
            json_array_append(all, json_object_get(by_topic, topic));
            continue;
        }
        add_targets(folded, note);
        g_autofree char *file = g_canonicalize_filename(place_of(note).file, NULL);
        char *key = g_strconcat(topic, ":", file, NULL);
        json_t *place = g_hash_table_lookup(by_file, key);
        if (!place) {
            place = repeat_new(note);
            json_array_append_new(json_object_get(folded, "related"), place);
        }
        g_hash_table_insert(by_file, key, place);
        add_kernels(place, note);
    }
    return all;
}
