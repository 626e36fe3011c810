// Reads a Vulkan Profiles file, which is also what `vulkaninfo --json` writes. Each profile in it
// becomes a target, with all that its sets of capabilities and the profiles it requires guarantee.
#include "analyzer/target/vulkan.h"
#include "base/consulted.h"

enum {
    MAX_ANCESTORS = 64,
};

// What a version of Vulkan requires beyond the built-in minimum. A profile need not repeat it.
static const struct {
    int64_t version;
    TargetFact fact;
    int64_t value;
} core_requirements[] = {
    {130, FACT_BUFFER_REFERENCES, 1},
    {140, FACT_INT8, 1},
    {140, FACT_INT16, 1},
    {140, FACT_STORAGE8, 1},
    {140, FACT_STORAGE16, 1},
    {140, FACT_SCALAR_LAYOUT, 1},
    {140, FACT_SUBGROUP_CLUSTERED, 1},
    {140, FACT_CONSTANT_SIZE, 65536},
    {140, FACT_PUSH_CONSTANTS, 256},
    {140, FACT_DESCRIPTOR_SETS, 7},
    {140, FACT_UNIFORM_BUFFERS, 15},
    {140, FACT_GROUP_SIZE, 256},
    {140, FACT_GROUP_SIZE_X, 256},
    {140, FACT_GROUP_SIZE_Y, 256},
};

typedef struct {
    const ProfileReader *reader;
    json_t *root;
    GPtrArray *neighbours; // the roots of the profile files in the same folder; NULL until needed
    GHashTable *known;     // from a profile or a set of capabilities, to its VulkanFacts
} Resolver;

static void raise_to(VulkanFacts *facts, const VulkanFacts *other) {
    for (TargetFact fact = 0; fact < FACT_COUNT; fact++)
        facts->facts[fact] = MAX(facts->facts[fact], other->facts[fact]);
    facts->subgroup_size = MAX(facts->subgroup_size, other->subgroup_size);
}

static void lower_to(VulkanFacts *facts, const VulkanFacts *other) {
    for (TargetFact fact = 0; fact < FACT_COUNT; fact++)
        facts->facts[fact] = MIN(facts->facts[fact], other->facts[fact]);
    facts->subgroup_size = MIN(facts->subgroup_size, other->subgroup_size);
}

static const VulkanFacts *remember(Resolver *resolver, json_t *part, const VulkanFacts *facts) {
    VulkanFacts *copy = g_memdup2(facts, sizeof *facts);
    g_hash_table_insert(resolver->known, part, copy);
    return copy;
}

static json_t *member_of(const json_t *root, const char *group, const char *name) {
    json_t *member = name ? json_object_get(json_object_get(root, group), name) : NULL;
    return json_is_object(member) ? member : NULL;
}

static const VulkanFacts *resolve_set(Resolver *resolver, const json_t *root, const char *profile,
                                      const json_t *name) {
    json_t *set = member_of(root, "capabilities", json_string_value(name));
    if (!set) {
        profile_fail(resolver->reader,
                     "the profile %s lists the capabilities '%s', which its file "
                     "does not define",
                     profile, json_is_string(name) ? json_string_value(name) : "");
        return NULL;
    }
    if (g_hash_table_contains(resolver->known, set))
        return g_hash_table_lookup(resolver->known, set);
    VulkanFacts facts = vulkan_no_facts();
    return vulkan_read_structs(resolver->reader, set, &facts) ? remember(resolver, set, &facts)
                                                              : NULL;
}

// An entry is one name, or a list of alternatives. Only what all of those have is certain.
static bool add_entry(Resolver *resolver, const json_t *root, const char *profile,
                      const json_t *entry, VulkanFacts *facts) {
    const VulkanFacts *first = resolve_set(resolver, root, profile,
                                           json_is_array(entry) ? json_array_get(entry, 0) : entry);
    if (!first)
        return false;
    VulkanFacts common = *first;
    for (size_t i = 1; i < json_array_size(entry); i++) {
        const VulkanFacts *other = resolve_set(resolver, root, profile, json_array_get(entry, i));
        if (!other)
            return false;
        lower_to(&common, other);
    }
    raise_to(facts, &common);
    return true;
}

static int by_name(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void free_root(void *root) {
    json_decref(root);
}

// Other JSON may lie there too, so a file that cannot be read is no error.
static GPtrArray *read_neighbours(const ProfileReader *reader) {
    g_autofree char *folder = g_path_get_dirname(reader->path);
    consulted_abandon();
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        if (g_str_has_suffix(name, ".json"))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, by_name);
    GPtrArray *roots = g_ptr_array_new_with_free_func(free_root);
    for (unsigned i = 0; i < paths->len; i++) {
        if (!g_file_test(paths->pdata[i], G_FILE_TEST_IS_REGULAR))
            continue;
        json_auto_t *root = profile_load_json(&(ProfileReader){reader->set, paths->pdata[i], NULL});
        if (json_object_get(root, "profiles"))
            g_ptr_array_add(roots, json_incref(root));
    }
    return roots;
}

// The root of the file that defines a profile, or NULL.
static json_t *find_home(Resolver *resolver, json_t *nearest, const char *name) {
    if (member_of(nearest, "profiles", name))
        return nearest;
    if (!resolver->neighbours)
        resolver->neighbours = read_neighbours(resolver->reader);
    for (unsigned i = 0; i < resolver->neighbours->len; i++)
        if (member_of(resolver->neighbours->pdata[i], "profiles", name))
            return resolver->neighbours->pdata[i];
    return NULL;
}

static const VulkanFacts *resolve_profile(Resolver *resolver, json_t *root, const char *name,
                                          unsigned depth);

static bool add_parent(Resolver *resolver, json_t *root, const char *child, const char *parent,
                       unsigned depth, VulkanFacts *facts) {
    if (depth == MAX_ANCESTORS)
        return profile_fail(resolver->reader,
                            "the profile %s requires itself, or a chain of more "
                            "than %d others",
                            child, MAX_ANCESTORS);
    json_t *home = find_home(resolver, root, parent);
    if (!home)
        return profile_fail(resolver->reader,
                            "the profile %s requires '%s': put the file that "
                            "defines it in the same folder",
                            child, parent ? parent : "");
    const VulkanFacts *inherited = resolve_profile(resolver, home, parent, depth + 1);
    if (inherited)
        raise_to(facts, inherited);
    return inherited != NULL;
}

static const VulkanFacts *resolve_profile(Resolver *resolver, json_t *root, const char *name,
                                          unsigned depth) {
    json_t *profile = member_of(root, "profiles", name);
    if (g_hash_table_contains(resolver->known, profile))
        return g_hash_table_lookup(resolver->known, profile);
    const json_t *parents = json_object_get(profile, "profiles");
    const json_t *entries = json_object_get(profile, "capabilities");
    if (!json_is_array(entries) || (parents && !json_is_array(parents))) {
        profile_fail(resolver->reader, "profiles.%s.%s must be a list", name,
                     json_is_array(entries) ? "profiles" : "capabilities");
        return NULL;
    }
    VulkanFacts facts = vulkan_no_facts();
    for (size_t i = 0; i < json_array_size(parents); i++)
        if (!add_parent(resolver, root, name, json_string_value(json_array_get(parents, i)), depth,
                        &facts))
            return NULL;
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (!add_entry(resolver, root, name, json_array_get(entries, i), &facts))
            return NULL;
    return remember(resolver, profile, &facts);
}

// A profile that stands for many devices gives only a floor under their subgroup sizes.
static void add_guarantee(const ProfileReader *reader, const char *name, const json_t *profile,
                          VulkanFacts stated) {
    int64_t version =
        profile_version_in(json_string_value(json_object_get(profile, "api-version")));
    for (size_t i = 0; i < G_N_ELEMENTS(core_requirements); i++) {
        int64_t *fact = &stated.facts[core_requirements[i].fact];
        if (version >= core_requirements[i].version)
            *fact = MAX(*fact, core_requirements[i].value);
    }
    stated.facts[FACT_SUBGROUP_MIN] = stated.subgroup_size;
    stated.facts[FACT_SUBGROUP_MAX] = TARGET_UNKNOWN;

    const char *label = json_string_value(json_object_get(profile, "label"));
    Target *target = target_new(reader->set, name, label ? label : "");
    TargetProfile *own = target_open_profile(reader->set, target, API_VULKAN);
    *own = *target_read_builtin(reader->set, "vulkan-minimum")->profiles[API_VULKAN];
    own->facts[FACT_SUBGROUPS] = version >= 110;
    const char *source = arena_keep(reader->set->arena, g_strdup(reader->path));
    for (TargetFact fact = 0; fact < FACT_COUNT; fact++) {
        if (stated.facts[fact] > own->facts[fact]) {
            own->facts[fact] = stated.facts[fact];
            own->sources[fact] = source;
        }
    }
    target_set_add(reader->set, target);
}

// vulkaninfo and the public database of reports both call a device's capabilities "device".
static json_t *device_of(const json_t *root, const json_t *profile) {
    const json_t *first = json_array_get(json_object_get(profile, "capabilities"), 0);
    bool is_device =
        g_strcmp0(json_string_value(first), "device") == 0 && !json_object_get(profile, "profiles");
    return is_device ? member_of(root, "capabilities", "device") : NULL;
}

static bool add_profiles(Resolver *resolver) {
    const ProfileReader *reader = resolver->reader;
    json_t *profiles = json_object_get(resolver->root, "profiles");
    if (json_object_size(profiles) == 0 || json_object_size(profiles) > MAX_TARGETS)
        return profile_fail(reader, "profiles must be an object with 1 to %d members", MAX_TARGETS);
    g_autofree char *file_name = g_filename_display_basename(reader->path);
    const char *key = NULL;
    json_t *profile = NULL;
    json_object_foreach(profiles, key, profile) {
        const VulkanFacts *stated = resolve_profile(resolver, resolver->root, key, 0);
        const char *name = json_object_size(profiles) == 1 ? file_name : key;
        json_t *device = device_of(resolver->root, profile);
        if (!stated || (device && !vulkan_add_device(reader, name, device, stated)))
            return false;
        if (!device)
            add_guarantee(reader, name, profile, *stated);
    }
    return true;
}

bool profile_read_vulkan_profiles(const ProfileReader *reader, json_t *root) {
    Resolver resolver = {reader, root, NULL, g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    bool done = add_profiles(&resolver);
    g_hash_table_unref(resolver.known);
    g_clear_pointer(&resolver.neighbours, g_ptr_array_unref);
    return done;
}
