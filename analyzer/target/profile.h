// What the readers of profile files share. Private to this folder.
#ifndef KCHECK_ANALYZER_TARGET_PROFILE_H
#define KCHECK_ANALYZER_TARGET_PROFILE_H

#include "analyzer/target/target.h"

#include <jansson.h>

enum {
    MAX_TARGETS = 256,
};

// One file on its way into a set.
typedef struct {
    TargetSet *set;
    const char *path;
    GError **error;
} ProfileReader;

TargetSet *target_set_new(bool named);

// A target with no facts, in the set's arena but not yet among its targets.
Target *target_new(TargetSet *set, const char *name, const char *description);

// The target's facts for an API, all unknown at first.
TargetProfile *target_open_profile(TargetSet *set, Target *target, Api api);

// Reports of one device under several APIs become one target, and a repeat is dropped.
void target_set_add(TargetSet *set, Target *target);

// NULL if there is no built-in target of that name.
Target *target_read_builtin(TargetSet *set, const char *name);

// Sets the error, which starts with the file's name, and returns false.
bool profile_fail(const ProfileReader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Gives the file as the source of every fact.
void profile_cite_file(const ProfileReader *reader, TargetProfile *profile);

// The number as a fact, or TARGET_UNKNOWN if it is no whole number from 0 up.
int64_t profile_number(const json_t *value);

// 120 for "OpenCL C 1.2 PoCL", or TARGET_UNKNOWN.
int64_t profile_version_in(const char *text);

// Each reads the value of `key` in a device report. One that is absent, or that the tool failed to
// get, is TARGET_UNKNOWN. One that makes no sense is an error.
bool profile_read_limit(const ProfileReader *reader, const char *key, const json_t *value,
                        int64_t *limit);
bool profile_read_feature(const ProfileReader *reader, const char *key, const json_t *value,
                          int64_t *feature);
bool profile_read_extents(const ProfileReader *reader, const char *key, const json_t *value,
                          int64_t extents[3]);

typedef enum {
    MACRO_UNKNOWN, // left as kcheck's own compiler has it
    MACRO_DEFINED,
    MACRO_LACKED,   // it stands for a feature that the target lacks
    MACRO_UNLISTED, // it is spelt like an extension, and is none of the target's
} MacroState;

MacroState profile_macro(const TargetProfile *profile, const char *macro);
int64_t profile_opencl_version(const TargetProfile *profile);

// `names` are separated by spaces.
void profile_set_extensions(TargetSet *set, TargetProfile *profile, const char *names);

// Adds to the extensions that came from `base` those of the features that only `profile` may have.
void profile_list_gained_features(TargetSet *set, TargetProfile *profile,
                                  const TargetProfile *base);

// The JSON in the file at the reader's path, or NULL.
json_t *profile_load_json(const ProfileReader *reader);

Target *profile_read_own(const ProfileReader *reader, json_t *root);
bool profile_read_clinfo(const ProfileReader *reader, json_t *root);
bool profile_read_vulkaninfo(const ProfileReader *reader, json_t *root);
bool profile_read_vulkan_profiles(const ProfileReader *reader, json_t *root);

#endif
