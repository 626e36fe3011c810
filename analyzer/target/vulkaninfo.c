// Reads Vulkan's structs of features and properties, as `vulkaninfo --json` writes them.
#include "analyzer/target/vulkan.h"

enum {
    // capabilities, device, properties, VkPhysicalDeviceProperties, limits, and the key itself
    MAX_DEPTH = 6,
};

// A feature whose key is missing belongs to an extension that the device lacks.
static const struct {
    TargetFact fact;
    const char *key;
} keys[] = {
    {FACT_FP64, "shaderFloat64"},
    {FACT_INT64, "shaderInt64"},
    {FACT_INT64_ATOMICS, "shaderBufferInt64Atomics"},
    {FACT_INT64_LOCAL_ATOMICS, "shaderSharedInt64Atomics"},
    {FACT_FP16, "shaderFloat16"},
    {FACT_INT8, "shaderInt8"},
    {FACT_INT16, "shaderInt16"},
    {FACT_STORAGE8, "storageBuffer8BitAccess"},
    {FACT_STORAGE16, "storageBuffer16BitAccess"},
    {FACT_FLOAT_ATOMIC_ADD, "shaderBufferFloat32AtomicAdd"},
    {FACT_FLOAT_ATOMIC_MIN_MAX, "shaderBufferFloat32AtomicMinMax"},
    {FACT_BUFFER_REFERENCES, "bufferDeviceAddress"},
    {FACT_SCALAR_LAYOUT, "scalarBlockLayout"},
    {FACT_SHARED_BLOCKS, "workgroupMemoryExplicitLayout"},
    {FACT_LOCAL_MEMORY, "maxComputeSharedMemorySize"},
    {FACT_GROUP_SIZE, "maxComputeWorkGroupInvocations"},
    {FACT_SUBGROUP_MIN, "minSubgroupSize"},
    {FACT_SUBGROUP_MAX, "maxSubgroupSize"},
    {FACT_CONSTANT_SIZE, "maxUniformBufferRange"},
    {FACT_PUSH_CONSTANTS, "maxPushConstantsSize"},
    {FACT_STORAGE_BUFFERS, "maxPerStageDescriptorStorageBuffers"},
    {FACT_UNIFORM_BUFFERS, "maxPerStageDescriptorUniformBuffers"},
    {FACT_STORAGE_IMAGES, "maxPerStageDescriptorStorageImages"},
    {FACT_SAMPLED_IMAGES, "maxPerStageDescriptorSampledImages"},
    {FACT_DESCRIPTOR_SETS, "maxBoundDescriptorSets"},
};

static const struct {
    TargetFact fact;
    const char *name;
    int64_t bit;
} subgroup_flags[] = {
    {FACT_SUBGROUPS, "VK_SUBGROUP_FEATURE_BASIC_BIT", 0x01},
    {FACT_SUBGROUP_VOTE, "VK_SUBGROUP_FEATURE_VOTE_BIT", 0x02},
    {FACT_SUBGROUP_ARITHMETIC, "VK_SUBGROUP_FEATURE_ARITHMETIC_BIT", 0x04},
    {FACT_SUBGROUP_BALLOT, "VK_SUBGROUP_FEATURE_BALLOT_BIT", 0x08},
    {FACT_SUBGROUP_SHUFFLE, "VK_SUBGROUP_FEATURE_SHUFFLE_BIT", 0x10},
    {FACT_SUBGROUP_CLUSTERED, "VK_SUBGROUP_FEATURE_CLUSTERED_BIT", 0x40},
    {FACT_SUBGROUP_QUAD, "VK_SUBGROUP_FEATURE_QUAD_BIT", 0x80},
};

// A key keeps its name when its extension joins the core, while the struct around it does not.
static json_t *find_within(json_t *object, const char *wanted, unsigned depth) {
    json_t *found = json_object_get(object, wanted);
    for (void *at = json_object_iter(object); at && !found && depth > 1;
         at = json_object_iter_next(object, at))
        found = find_within(json_object_iter_value(at), wanted, depth - 1);
    return found;
}

static json_t *find(json_t *root, const char *key) {
    return find_within(root, key, MAX_DEPTH);
}

static bool is_text(const json_t *value, const char *text) {
    return g_strcmp0(json_string_value(value), text) == 0;
}

static void raise_fact(int64_t *fact, int64_t value) {
    *fact = MAX(*fact, value);
}

static bool lists(const json_t *names, const char *name) {
    for (size_t i = 0; i < json_array_size(names); i++)
        if (is_text(json_array_get(names, i), name))
            return true;
    return false;
}

// Flags are a list of names, or a number in older output.
static bool read_subgroup_flags(const ProfileReader *reader, const char *key, const json_t *flags,
                                VulkanFacts *stated) {
    int64_t bits = 0;
    if (!json_is_array(flags) && !profile_read_limit(reader, key, flags, &bits))
        return false;
    for (size_t i = 0; bits != TARGET_UNKNOWN && i < G_N_ELEMENTS(subgroup_flags); i++)
        raise_fact(&stated->facts[subgroup_flags[i].fact],
                   (bits & subgroup_flags[i].bit) || lists(flags, subgroup_flags[i].name));
    return true;
}

static bool read_member(const ProfileReader *reader, const char *key, const json_t *value,
                        VulkanFacts *stated) {
    int64_t numbers[3] = {TARGET_UNKNOWN, TARGET_UNKNOWN, TARGET_UNKNOWN};
    bool done = true;
    if (g_str_equal(key, "subgroupSupportedOperations") || g_str_equal(key, "supportedOperations"))
        return read_subgroup_flags(reader, key, value, stated);
    if (g_str_equal(key, "subgroupSize")) {
        done = profile_read_limit(reader, key, value, numbers);
        raise_fact(&stated->subgroup_size, numbers[0]);
    } else if (g_str_equal(key, "maxComputeWorkGroupSize")) {
        done = profile_read_extents(reader, key, value, numbers);
        for (unsigned axis = 0; axis < 3; axis++)
            raise_fact(&stated->facts[FACT_GROUP_SIZE_X + axis], numbers[axis]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (!g_str_equal(key, keys[i].key))
            continue;
        done = target_fact_is_feature(keys[i].fact)
                   ? profile_read_feature(reader, key, value, numbers)
                   : profile_read_limit(reader, key, value, numbers);
        raise_fact(&stated->facts[keys[i].fact], numbers[0]);
    }
    return done;
}

static bool read_members(const ProfileReader *reader, json_t *object, VulkanFacts *stated,
                         unsigned depth) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(object, key, value) {
        if (!read_member(reader, key, value, stated) ||
            (depth > 1 && !read_members(reader, value, stated, depth - 1)))
            return false;
    }
    return true;
}

VulkanFacts vulkan_no_facts(void) {
    VulkanFacts none = {.subgroup_size = TARGET_UNKNOWN};
    for (TargetFact fact = 0; fact < FACT_COUNT; fact++)
        none.facts[fact] = TARGET_UNKNOWN;
    return none;
}

bool vulkan_read_structs(const ProfileReader *reader, json_t *object, VulkanFacts *stated) {
    return read_members(reader, object, stated, MAX_DEPTH);
}

bool vulkan_add_device(const ProfileReader *reader, const char *name, json_t *structs,
                       const VulkanFacts *stated) {
    json_t *properties = find(structs, "VkPhysicalDeviceProperties");
    if (!json_is_object(json_object_get(properties, "limits")))
        return profile_fail(reader, "VkPhysicalDeviceProperties.limits is missing");
    if (!json_is_object(find(structs, "VkPhysicalDeviceFeatures")))
        return profile_fail(reader, "VkPhysicalDeviceFeatures is missing");

    const char *own_name = json_string_value(json_object_get(properties, "deviceName"));
    const char *driver = json_string_value(find(structs, "driverInfo"));
    Target *target = target_new(reader->set, own_name ? own_name : name, driver ? driver : "");
    TargetProfile *profile = target_open_profile(reader->set, target, API_VULKAN);
    memcpy(profile->facts, stated->facts, sizeof profile->facts);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (target_fact_is_feature(keys[i].fact))
            raise_fact(&profile->facts[keys[i].fact], false);
    for (TargetFact fact = FACT_SUBGROUP_MIN; fact <= FACT_SUBGROUP_MAX; fact++)
        if (profile->facts[fact] <= 0)
            profile->facts[fact] = stated->subgroup_size;
    profile->facts[FACT_TRANSLATES_TO_METAL] = is_text(find(structs, "driverName"), "MoltenVK");
    profile_cite_file(reader, profile);
    target_set_add(reader->set, target);
    return true;
}

bool profile_read_vulkaninfo(const ProfileReader *reader, json_t *root) {
    g_autofree char *file_name = g_filename_display_basename(reader->path);
    VulkanFacts stated = vulkan_no_facts();
    return vulkan_read_structs(reader, root, &stated) &&
           vulkan_add_device(reader, file_name, root, &stated);
}
