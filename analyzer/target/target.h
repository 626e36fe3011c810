// Device profiles, kept as data: what each target offers under each API.
#ifndef KCHECK_ANALYZER_TARGET_TARGET_H
#define KCHECK_ANALYZER_TARGET_TARGET_H

#include "analyzer/source/source.h"

typedef enum {
#define FEATURE(name, ...) FACT_##name,
#define LIMIT(name, ...) FACT_##name,
#include "analyzer/target/facts.def"
#undef FEATURE
#undef LIMIT
    FACT_COUNT,
} TargetFact;

enum {
    TARGET_UNKNOWN = -1, // raises no finding
    TARGET_API_COUNT = API_GLES + 1,
};

// One target under one API. A feature is 0 or 1.
typedef struct {
    const char *target; // its name
    Api api;
    int64_t facts[FACT_COUNT];
    const char *sources[FACT_COUNT]; // where each figure was read, or NULL
    const char *const *extensions;   // all of an OpenCL device's, NULL-terminated; or NULL
    const char *extensions_source;
} TargetProfile;

typedef struct {
    const char *name;
    const char *description;
    TargetProfile *profiles[TARGET_API_COUNT]; // by Api; NULL where it has none
} Target;

typedef struct TargetSet {
    Arena *arena;
    GPtrArray *targets; // Target, in the order given
    bool named;         // the user chose them, so what they lack is an error
} TargetSet;

// Each of the NULL-terminated `names` is a built-in target or a profile file. NULL, or no names,
// gives the desktop vendors. A file may describe several devices.
TargetSet *target_set_load(const char *const *names, GError **error);

// The same for the bytes of one file: `clinfo --json`, `vulkaninfo --json`, Vulkan Profiles
// or a kcheck profile.
TargetSet *target_set_parse(const char *path, const char *text, size_t size, GError **error);

// Adds the devices of such a file to the set.
bool target_set_extend(TargetSet *set, const char *path, const char *text, size_t size,
                       GError **error);

TargetSet *target_set_builtin(void); // every built-in target
void target_set_free(TargetSet *set);

// The facts that apply to a source of this API, or NULL if the target cannot run its language.
// A target that has no facts for a shader's own API answers with those of another shader API.
const TargetProfile *target_profile(const TargetSet *set, unsigned index, Api api);

static inline bool target_lacks(const TargetProfile *profile, TargetFact feature) {
    return profile->facts[feature] == 0;
}

static inline bool target_has(const TargetProfile *profile, TargetFact feature) {
    return profile->facts[feature] > 0;
}

const char *target_fact_key(TargetFact fact);   // "fp64"
const char *target_fact_title(TargetFact fact); // "double precision"
bool target_fact_is_feature(TargetFact fact);
const char *target_api_key(Api api); // "opencl", "vulkan", "opengl", "gles"

// The macro of an optional part of OpenCL C 3.0 that no extension gives; NULL for other facts.
const char *target_language_feature(TargetFact fact);

// Whether the name is that of an OpenCL extension that is not Khronos's own.
bool target_is_vendor_macro(const char *macro);

// Targets that see the same source after preprocessing. Each list is NULL-terminated, and holds
// only macros that the source tests.
typedef struct {
    TargetSet *targets; // borrows from the whole set
    char **lacked;      // of features that they lack
    char **unlisted;    // of other extensions that they do not have
    char **defined;     // "NAME" or "NAME=VALUE"
} TargetVariant;

// Splits the set by how its targets define `macros`, each a TestedMacro. Gives at least one
// TargetVariant, and the array frees them. Check each against its own compilation.
GPtrArray *target_set_variants(const TargetSet *set, Api api, const GArray *macros);

// The text of `kcheck list targets`: a table of the set's main facts. With `in_full`, every
// known fact and its source.
void target_set_describe(const TargetSet *set, bool in_full, GString *out);

#endif
