// Strings into and out of Jansson's values.
#ifndef KCHECK_BASE_JSON_H
#define KCHECK_BASE_JSON_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

// A JSON string of any bytes, or JSON's null for NULL.
static inline json_t *json_text(const char *text) {
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

// NULL if the field is absent, or not a string.
static inline const char *field_text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

// Any bytes, percent-encoded as in a URI.
static inline json_t *json_bytes(const char *bytes) {
    g_autofree char *encoded = g_uri_escape_string(bytes, "/", false);
    return json_string(encoded);
}

// JSON cannot hold a name that is not UTF-8, so such a name also goes into the field KEY_bytes.
static inline void json_set_path(json_t *object, const char *key, const char *path) {
    json_object_set_new(object, key, json_text(path));
    if (g_utf8_validate(path, -1, NULL))
        return;
    g_autofree char *exact_key = g_strconcat(key, "_bytes", NULL);
    json_object_set_new(object, exact_key, json_bytes(path));
}

#endif
