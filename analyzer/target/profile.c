// Reads kcheck's own profile format, which docs/targets.md describes.
#include "analyzer/target/profile.h"

enum {
    FORMAT_VERSION = 1,
};

static bool read_fact(const ProfileReader *reader, const char *place, TargetProfile *profile,
                      TargetFact fact, const json_t *value) {
    if (json_is_null(value)) {
        profile->facts[fact] = TARGET_UNKNOWN;
    } else if (target_fact_is_feature(fact)) {
        if (!json_is_boolean(value))
            return profile_fail(reader, "%s.%s must be true, false or null", place,
                                target_fact_key(fact));
        profile->facts[fact] = json_is_true(value);
    } else {
        profile->facts[fact] = profile_number(value);
        if (profile->facts[fact] == TARGET_UNKNOWN)
            return profile_fail(reader, "%s.%s must be a whole number from 0 up, or null", place,
                                target_fact_key(fact));
    }
    return true;
}

static TargetFact fact_by_key(const char *key) {
    TargetFact fact = 0;
    while (fact < FACT_COUNT && !g_str_equal(target_fact_key(fact), key))
        fact++;
    return fact;
}

static bool read_extensions(const ProfileReader *reader, const char *place, TargetProfile *profile,
                            const json_t *value) {
    if (profile->api != API_OPENCL)
        return profile_fail(reader, "%s: only opencl has extensions", place);
    if (json_is_null(value))
        profile->extensions = NULL;
    else if (json_is_string(value))
        profile_set_extensions(reader->set, profile, json_string_value(value));
    else
        return profile_fail(reader, "%s.extensions must be a string of names, or null", place);
    return true;
}

// A group holds facts that were read in one source.
static bool read_group(const ProfileReader *reader, const char *place, TargetProfile *profile,
                       json_t *group) {
    if (!json_is_object(group))
        return profile_fail(reader, "%s must be an object of facts", place);
    const json_t *stated = json_object_get(group, "source");
    if (stated && !json_is_string(stated))
        return profile_fail(reader, "%s.source must be a string", place);
    const char *source =
        arena_keep(reader->set->arena, g_strdup(stated ? json_string_value(stated) : reader->path));

    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(group, key, value) {
        if (value == stated)
            continue;
        if (g_str_equal(key, "extensions")) {
            if (!read_extensions(reader, place, profile, value))
                return false;
            profile->extensions_source = source;
            continue;
        }
        TargetFact fact = fact_by_key(key);
        if (fact == FACT_COUNT)
            return profile_fail(reader, "%s: unknown fact '%s'; docs/targets.md lists the facts",
                                place, key);
        if (!read_fact(reader, place, profile, fact, value))
            return false;
        profile->sources[fact] = source;
    }
    return true;
}

static bool read_groups(const ProfileReader *reader, TargetProfile *profile, json_t *groups) {
    Api api = profile->api;
    if (!json_is_array(groups))
        return read_group(reader, target_api_key(api), profile, groups);
    for (size_t i = 0; i < json_array_size(groups); i++) {
        g_autofree char *place = g_strdup_printf("%s[%zu]", target_api_key(api), i);
        if (!read_group(reader, place, profile, json_array_get(groups, i)))
            return false;
    }
    return true;
}

static bool read_api(const ProfileReader *reader, Target *target, Api api, json_t *groups) {
    TargetProfile *profile = target_open_profile(reader->set, target, api);
    TargetProfile base = *profile;
    if (!read_groups(reader, profile, groups))
        return false;
    if (base.extensions && profile->extensions == base.extensions)
        profile_list_gained_features(reader->set, profile, &base);
    return true;
}

static bool check_keys(const ProfileReader *reader, json_t *root) {
    static const char *const texts[] = {"name", "description", "extends", NULL};
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(root, key, value) {
        bool known = g_str_equal(key, "kcheck-profile");
        for (Api api = API_OPENCL; api <= API_GLES; api++)
            known |= g_str_equal(key, target_api_key(api));
        if (known)
            continue;
        if (!g_strv_contains(texts, key))
            return profile_fail(reader,
                                "unknown key '%s'; a profile has name, description, extends, "
                                "opencl, vulkan, opengl and gles",
                                key);
        if (json_string_length(value) == 0)
            return profile_fail(reader, "%s must be a string that is not empty", key);
    }
    return true;
}

static const char *text_or(const json_t *root, const char *key, const char *otherwise) {
    const char *text = json_string_value(json_object_get(root, key));
    return text ? text : otherwise;
}

static bool read_apis(const ProfileReader *reader, Target *target, const json_t *root) {
    const char *extends = text_or(root, "extends", NULL);
    if (extends) {
        const Target *base = target_read_builtin(reader->set, extends);
        if (!base)
            return profile_fail(reader, "extends: there is no built-in target '%s'", extends);
        memcpy(target->profiles, base->profiles, sizeof target->profiles);
    }
    bool has_any = false;
    for (Api api = API_OPENCL; api <= API_GLES; api++) {
        json_t *groups = json_object_get(root, target_api_key(api));
        if (groups && !read_api(reader, target, api, groups))
            return false;
        has_any |= target->profiles[api] != NULL;
    }
    return has_any || profile_fail(reader, "the profile has no facts: give it extends, opencl, "
                                           "vulkan, opengl or gles");
}

Target *profile_read_own(const ProfileReader *reader, json_t *root) {
    if (profile_number(json_object_get(root, "kcheck-profile")) != FORMAT_VERSION) {
        profile_fail(reader,
                     "kcheck-profile must be %d, without quotes: this kcheck reads no other format",
                     FORMAT_VERSION);
        return NULL;
    }
    if (!check_keys(reader, root))
        return NULL;
    g_autofree char *file_name = g_filename_display_basename(reader->path);
    Target *target =
        target_new(reader->set, text_or(root, "name", file_name), text_or(root, "description", ""));
    return read_apis(reader, target, root) ? target : NULL;
}
