// Sets of targets: their storage, the names of their facts, and which profile fits a source.
#include "analyzer/target/profile.h"

static const struct {
    const char *key, *title;
    bool is_feature;
} fact_table[FACT_COUNT] = {
#define FEATURE(name, key, title) {key, title, true},
#define LIMIT(name, key, title) {key, title, false},
#include "analyzer/target/facts.def"
#undef FEATURE
#undef LIMIT
};

const char *target_fact_key(TargetFact fact) {
    return fact_table[fact].key;
}

const char *target_fact_title(TargetFact fact) {
    return fact_table[fact].title;
}

bool target_fact_is_feature(TargetFact fact) {
    return fact_table[fact].is_feature;
}

const char *target_api_key(Api api) {
    static const char *const keys[TARGET_API_COUNT] = {
        [API_OPENCL] = "opencl",
        [API_VULKAN] = "vulkan",
        [API_OPENGL] = "opengl",
        [API_GLES] = "gles",
    };
    return keys[api];
}

TargetSet *target_set_new(bool named) {
    Arena *arena = arena_new();
    TargetSet *set = ARENA_NEW(arena, TargetSet, 1);
    *set = (TargetSet){arena, g_ptr_array_new(), named};
    return set;
}

void target_set_free(TargetSet *set) {
    if (!set)
        return;
    g_ptr_array_unref(set->targets);
    arena_free(set->arena);
}

Target *target_new(TargetSet *set, const char *name, const char *description) {
    Target *target = ARENA_NEW(set->arena, Target, 1);
    target->name = arena_keep(set->arena, g_strdup(name));
    target->description = arena_keep(set->arena, g_strdup(description));
    return target;
}

TargetProfile *target_open_profile(TargetSet *set, Target *target, Api api) {
    if (!target->profiles[api]) {
        TargetProfile *profile = ARENA_NEW(set->arena, TargetProfile, 1);
        profile->api = api;
        for (unsigned fact = 0; fact < FACT_COUNT; fact++)
            profile->facts[fact] = TARGET_UNKNOWN;
        target->profiles[api] = profile;
    }
    return target->profiles[api];
}

static bool profiles_agree(const TargetProfile *a, const TargetProfile *b) {
    return memcmp(a->facts, b->facts, sizeof a->facts) == 0 &&
           (a->extensions && b->extensions ? g_strv_equal(a->extensions, b->extensions)
                                           : a->extensions == b->extensions);
}

static bool targets_agree(const Target *a, const Target *b) {
    for (unsigned api = 0; api < TARGET_API_COUNT; api++) {
        const TargetProfile *left = a->profiles[api], *right = b->profiles[api];
        if (left && right && !profiles_agree(left, right))
            return false;
    }
    return true;
}

static Target *find_target(const TargetSet *set, const char *name) {
    for (unsigned i = 0; i < set->targets->len; i++) {
        Target *target = set->targets->pdata[i];
        if (g_str_equal(target->name, name))
            return target;
    }
    return NULL;
}

void target_set_add(TargetSet *set, Target *target) {
    const char *name = target->name;
    Target *home = find_target(set, name);
    for (unsigned copy = 2; home && !targets_agree(home, target); copy++) {
        target->name = ARENA_PRINTF(set->arena, "%s (%u)", name, copy);
        home = find_target(set, target->name);
    }
    if (!home) {
        g_ptr_array_add(set->targets, target);
        home = target;
    }
    for (unsigned api = 0; api < TARGET_API_COUNT; api++) {
        if (!target->profiles[api])
            continue;
        home->profiles[api] = target->profiles[api];
        home->profiles[api]->target = home->name;
    }
}

const TargetProfile *target_profile(const TargetSet *set, unsigned index, Api api) {
    const Target *target = set->targets->pdata[index];
    if (target->profiles[api] || api == API_OPENCL)
        return target->profiles[api];
    for (Api other = API_GLES; other > API_OPENCL; other--) {
        const TargetProfile *profile = target->profiles[other];
        // A Mac runs compute shaders through MoltenVK alone: leave it out unless it was asked for.
        if (profile && (set->named || !target_has(profile, FACT_TRANSLATES_TO_METAL)))
            return profile;
    }
    return NULL;
}
