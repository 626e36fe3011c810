// Reads single values of a device report. Tools that pass reports on often put them in quotes.
#include "analyzer/target/profile.h"

int64_t profile_version_in(const char *text) {
    const char *dot = text ? strchr(text, '.') : NULL;
    if (!dot || dot == text || !g_ascii_isdigit(dot[-1]) || !g_ascii_isdigit(dot[1]))
        return TARGET_UNKNOWN;
    return 100 * (dot[-1] - '0') + 10 * (dot[1] - '0');
}

// clinfo prints "<...: error -30>" where a query failed.
static bool is_left_open(const json_t *value) {
    const char *text = json_string_value(value);
    return !value || json_is_null(value) || (text && *text == '<');
}

static int64_t number_in(const json_t *value) {
    const char *text = json_string_value(value);
    if (!text)
        return profile_number(value);
    bool is_hex = g_str_has_prefix(text, "0x");
    guint64 number = 0;
    if (!g_ascii_string_to_unsigned(is_hex ? text + 2 : text, is_hex ? 16 : 10, 0, UINT64_MAX,
                                    &number, NULL))
        return TARGET_UNKNOWN;
    return (int64_t)MIN(number, INT64_MAX);
}

bool profile_read_limit(const ProfileReader *reader, const char *key, const json_t *value,
                        int64_t *limit) {
    *limit = number_in(value);
    return *limit != TARGET_UNKNOWN || is_left_open(value) ||
           profile_fail(reader, "%s must be a whole number from 0 up", key);
}

bool profile_read_feature(const ProfileReader *reader, const char *key, const json_t *value,
                          int64_t *feature) {
    const char *text = json_is_string(value) ? json_string_value(value) : "";
    *feature = MIN(number_in(value), 1);
    if (json_is_true(value) || g_ascii_strcasecmp(text, "true") == 0)
        *feature = true;
    if (json_is_false(value) || g_ascii_strcasecmp(text, "false") == 0)
        *feature = false;
    return *feature != TARGET_UNKNOWN || is_left_open(value) ||
           profile_fail(reader, "%s must be true or false", key);
}

bool profile_read_extents(const ProfileReader *reader, const char *key, const json_t *value,
                          int64_t extents[3]) {
    if (!json_is_array(value) && !is_left_open(value))
        return profile_fail(reader, "%s must be a list of numbers", key);
    for (unsigned axis = 0; axis < 3; axis++)
        if (!profile_read_limit(reader, key, json_array_get(value, axis), &extents[axis]))
            return false;
    return true;
}
