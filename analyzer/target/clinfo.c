// Reads the output of `clinfo --json`. Each device in it becomes a target.
#include "analyzer/target/profile.h"

static const struct {
    TargetFact fact;
    const char *key;
} limits[] = {
    {FACT_LOCAL_MEMORY, "CL_DEVICE_LOCAL_MEM_SIZE"},
    {FACT_GROUP_SIZE, "CL_DEVICE_MAX_WORK_GROUP_SIZE"},
    {FACT_CONSTANT_SIZE, "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE"},
    {FACT_CONSTANT_ARGUMENTS, "CL_DEVICE_MAX_CONSTANT_ARGS"},
    {FACT_ARGUMENT_BYTES, "CL_DEVICE_MAX_PARAMETER_SIZE"},
    {FACT_SAMPLED_IMAGES, "CL_DEVICE_MAX_READ_IMAGE_ARGS"},
    {FACT_STORAGE_IMAGES, "CL_DEVICE_MAX_WRITE_IMAGE_ARGS"},
};

// Any one of the names gives the feature, as an extension or as a feature of OpenCL C 3.0.
static const struct {
    TargetFact fact;
    const char *names[3];
} features[] = {
    {FACT_FP64, {"cl_khr_fp64", "cl_amd_fp64", "__opencl_c_fp64"}},
    {FACT_INT64, {"cles_khr_int64", "__opencl_c_int64"}},
    {FACT_INT64_ATOMICS, {"cl_khr_int64_base_atomics"}},
    {FACT_INT64_LOCAL_ATOMICS, {"cl_khr_int64_base_atomics"}},
    {FACT_FP16, {"cl_khr_fp16"}},
    {FACT_IMAGE3D_WRITES, {"cl_khr_3d_image_writes", "__opencl_c_3d_image_writes"}},
    {FACT_READ_WRITE_IMAGES, {"__opencl_c_read_write_images"}},
    {FACT_SUBGROUPS, {"cl_khr_subgroups", "cl_intel_subgroups", "__opencl_c_subgroups"}},
    {FACT_SUBGROUP_ARITHMETIC, {"cl_khr_subgroups", "cl_intel_subgroups", "__opencl_c_subgroups"}},
    {FACT_SUBGROUP_BALLOT, {"cl_khr_subgroup_ballot"}},
    {FACT_SUBGROUP_SHUFFLE, {"cl_khr_subgroup_shuffle", "cl_intel_subgroups"}},
    {FACT_SUBGROUP_CLUSTERED, {"cl_khr_subgroup_clustered_reduce"}},
    {FACT_SUBGROUP_VOTE, {"cl_khr_subgroup_non_uniform_vote"}},
    {FACT_GROUP_FUNCTIONS, {"__opencl_c_work_group_collective_functions"}},
    {FACT_FLOAT_ATOMIC_ADD, {"cl_ext_float_atomics"}},
    {FACT_FLOAT_ATOMIC_MIN_MAX, {"cl_ext_float_atomics"}},
};

static const char *text_of(const json_t *device, const char *key) {
    const char *text = json_string_value(json_object_get(device, key));
    return text ? text : "";
}

// An OpenCL 3.0 device states 1.2 in the old query, and lists the rest apart.
static int64_t language_version(const json_t *device) {
    if (json_object_get(device, "CL_DEVICE_OPENCL_C_ALL_VERSIONS") &&
        profile_version_in(text_of(device, "CL_DEVICE_VERSION")) >= 300)
        return 300;
    return profile_version_in(text_of(device, "CL_DEVICE_OPENCL_C_VERSION"));
}

static bool read_features(const ProfileReader *reader, TargetProfile *profile,
                          const json_t *device) {
    profile_set_extensions(reader->set, profile, text_of(device, "CL_DEVICE_EXTENSIONS"));
    const json_t *optional = json_object_get(device, "CL_DEVICE_OPENCL_C_FEATURES");
    int64_t *facts = profile->facts;
    for (size_t i = 0; i < G_N_ELEMENTS(features); i++) {
        bool present = false;
        for (size_t n = 0; n < G_N_ELEMENTS(features[i].names) && features[i].names[n]; n++)
            present |= g_strv_contains(profile->extensions, features[i].names[n]) ||
                       json_object_get(optional, features[i].names[n]);
        facts[features[i].fact] = present;
    }
    static const char images[] = "CL_DEVICE_IMAGE_SUPPORT";
    if (!profile_read_feature(reader, images, json_object_get(device, images), &facts[FACT_IMAGES]))
        return false;
    facts[FACT_INT64] |= !strstr(text_of(device, "CL_DEVICE_PROFILE"), "EMBEDDED");
    // OpenCL C 2.0 has all that 3.0 made optional.
    bool has_all = profile_version_in(text_of(device, "CL_DEVICE_OPENCL_C_VERSION")) == 200;
    for (TargetFact fact = 0; fact < FACT_COUNT; fact++)
        if (target_language_feature(fact))
            facts[fact] = has_all || json_object_get(optional, target_language_feature(fact));
    if (has_all) {
        facts[FACT_GROUP_FUNCTIONS] = true;
        facts[FACT_READ_WRITE_IMAGES] = facts[FACT_IMAGES];
    }
    return true;
}

// The value is one size, or a list of them.
static bool read_subgroup_sizes(const ProfileReader *reader, TargetProfile *profile,
                                const json_t *device, const char *key) {
    const json_t *value = json_object_get(device, key);
    int64_t *facts = profile->facts;
    for (size_t i = 0; i < (json_is_array(value) ? json_array_size(value) : 1); i++) {
        int64_t size = 0;
        if (!profile_read_limit(reader, key,
                                json_is_array(value) ? json_array_get(value, i) : value, &size))
            return false;
        if (size <= 0)
            continue;
        if (facts[FACT_SUBGROUP_MIN] == TARGET_UNKNOWN || size < facts[FACT_SUBGROUP_MIN])
            facts[FACT_SUBGROUP_MIN] = size;
        facts[FACT_SUBGROUP_MAX] = MAX(facts[FACT_SUBGROUP_MAX], size);
    }
    return true;
}

static bool read_limits(const ProfileReader *reader, TargetProfile *profile, const json_t *device) {
    int64_t *facts = profile->facts;
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++)
        if (!profile_read_limit(reader, limits[i].key, json_object_get(device, limits[i].key),
                                &facts[limits[i].fact]))
            return false;
    facts[FACT_LANGUAGE_VERSION] = language_version(device);
    facts[FACT_DEVICE_VERSION] = profile_version_in(text_of(device, "CL_DEVICE_VERSION"));
    static const char extents[] = "CL_DEVICE_MAX_WORK_ITEM_SIZES";
    return profile_read_extents(reader, extents, json_object_get(device, extents),
                                &facts[FACT_GROUP_SIZE_X]) &&
           read_subgroup_sizes(reader, profile, device, "CL_DEVICE_SUB_GROUP_SIZES_INTEL") &&
           read_subgroup_sizes(reader, profile, device, "CL_DEVICE_WARP_SIZE_NV") &&
           read_subgroup_sizes(reader, profile, device, "CL_DEVICE_WAVEFRONT_WIDTH_AMD");
}

static void recognise_driver(TargetProfile *profile, const json_t *device) {
    if (strstr(text_of(device, "CL_DEVICE_VENDOR"), "NVIDIA")) {
        profile->facts[FACT_PTX] = true;
        profile->facts[FACT_CONSTANT_TOTAL] = profile->facts[FACT_CONSTANT_SIZE];
        profile->facts[FACT_BUG_CVTA_CONST] =
            strstr(text_of(device, "CL_DEVICE_EXTENSIONS"), "cl_APPLE_") != NULL;
    }
    if (strstr(text_of(device, "CL_DEVICE_VERSION"), "beignet"))
        profile->facts[FACT_BUG_VECTOR_CALL] = true;
}

static bool read_device(const ProfileReader *reader, const json_t *device, const char *place) {
    static const char *const required[] = {"CL_DEVICE_NAME", "CL_DEVICE_EXTENSIONS"};
    for (size_t i = 0; i < G_N_ELEMENTS(required); i++)
        if (!json_is_string(json_object_get(device, required[i])))
            return profile_fail(reader, "%s has no %s", place, required[i]);
    if (reader->set->targets->len >= MAX_TARGETS)
        return profile_fail(reader, "%s: there may be %d targets at most", place, MAX_TARGETS);

    Target *target = target_new(reader->set, text_of(device, "CL_DEVICE_NAME"),
                                text_of(device, "CL_DEVICE_VERSION"));
    TargetProfile *profile = target_open_profile(reader->set, target, API_OPENCL);
    if (!read_features(reader, profile, device) || !read_limits(reader, profile, device))
        return false;
    recognise_driver(profile, device);
    profile_cite_file(reader, profile);
    target_set_add(reader->set, target);
    return true;
}

bool profile_read_clinfo(const ProfileReader *reader, json_t *root) {
    const json_t *platforms = json_object_get(root, "devices");
    size_t count = 0;
    for (size_t p = 0; p < json_array_size(platforms); p++) {
        const json_t *devices = json_object_get(json_array_get(platforms, p), "online");
        for (size_t d = 0; d < json_array_size(devices); d++, count++) {
            g_autofree char *place = g_strdup_printf("devices[%zu].online[%zu]", p, d);
            if (!read_device(reader, json_array_get(devices, d), place))
                return false;
        }
    }
    return count > 0 || profile_fail(reader, "devices: clinfo listed no device");
}
