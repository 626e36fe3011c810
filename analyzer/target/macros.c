// The macros that a target's compiler defines: those of its features, its extensions and its
// version.
#include "analyzer/target/profile.h"

static const struct {
    TargetFact fact;
    const char *opencl, *glsl; // separated by spaces
} feature_macros[] = {
    {FACT_FP64, "cl_khr_fp64 cl_amd_fp64 __opencl_c_fp64",
     "GL_ARB_gpu_shader_fp64 GL_EXT_shader_explicit_arithmetic_types_float64"},
    {FACT_INT64, "cles_khr_int64 __opencl_c_int64",
     "GL_ARB_gpu_shader_int64 GL_AMD_gpu_shader_int64 "
     "GL_EXT_shader_explicit_arithmetic_types_int64"},
    {FACT_INT64_ATOMICS, "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics",
     "GL_EXT_shader_atomic_int64 GL_NV_shader_atomic_int64"},
    {FACT_FP16, "cl_khr_fp16",
     "GL_AMD_gpu_shader_half_float GL_EXT_shader_explicit_arithmetic_types_float16"},
    {FACT_INT8, "", "GL_EXT_shader_explicit_arithmetic_types_int8"},
    {FACT_INT16, "", "GL_AMD_gpu_shader_int16 GL_EXT_shader_explicit_arithmetic_types_int16"},
    {FACT_STORAGE8, "", "GL_EXT_shader_8bit_storage"},
    {FACT_STORAGE16, "", "GL_EXT_shader_16bit_storage"},
    {FACT_IMAGES, "__IMAGE_SUPPORT__ __opencl_c_images", ""},
    {FACT_IMAGE3D_WRITES, "cl_khr_3d_image_writes __opencl_c_3d_image_writes", ""},
    {FACT_READ_WRITE_IMAGES, "__opencl_c_read_write_images", ""},
    {FACT_SUBGROUPS, "cl_khr_subgroups cl_intel_subgroups __opencl_c_subgroups",
     "GL_KHR_shader_subgroup_basic GL_KHR_shader_subgroup_vote GL_KHR_shader_subgroup_quad"},
    {FACT_SUBGROUP_ARITHMETIC, "cl_khr_subgroup_non_uniform_arithmetic",
     "GL_KHR_shader_subgroup_arithmetic"},
    {FACT_SUBGROUP_BALLOT, "cl_khr_subgroup_ballot",
     "GL_KHR_shader_subgroup_ballot GL_ARB_shader_ballot"},
    {FACT_SUBGROUP_SHUFFLE, "cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative",
     "GL_KHR_shader_subgroup_shuffle GL_KHR_shader_subgroup_shuffle_relative"},
    {FACT_SUBGROUP_CLUSTERED, "cl_khr_subgroup_clustered_reduce",
     "GL_KHR_shader_subgroup_clustered"},
    {FACT_GROUP_FUNCTIONS, "__opencl_c_work_group_collective_functions", ""},
    {FACT_FLOAT_ATOMIC_ADD,
     "cl_ext_float_atomics __opencl_c_ext_fp32_global_atomic_add "
     "__opencl_c_ext_fp32_local_atomic_add",
     "GL_EXT_shader_atomic_float GL_NV_shader_atomic_float"},
    {FACT_FLOAT_ATOMIC_MIN_MAX,
     "__opencl_c_ext_fp32_global_atomic_min_max __opencl_c_ext_fp32_local_atomic_min_max",
     "GL_EXT_shader_atomic_float2"},
    {FACT_SUBGROUP_VOTE, "cl_khr_subgroup_non_uniform_vote", "GL_KHR_shader_subgroup_vote"},
    {FACT_SUBGROUP_QUAD, "", "GL_KHR_shader_subgroup_quad"},
    {FACT_BUFFER_REFERENCES, "",
     "GL_EXT_buffer_reference GL_EXT_buffer_reference2 GL_EXT_buffer_reference_uvec2"},
    {FACT_SCALAR_LAYOUT, "", "GL_EXT_scalar_block_layout"},
    {FACT_SHARED_BLOCKS, "", "GL_EXT_shared_memory_block"},
};

// Parts of OpenCL C 2.0 that a 3.0 device may leave out, and that no extension gives.
static const char *const language_features[FACT_COUNT] = {
    [FACT_GENERIC_POINTERS] = "__opencl_c_generic_address_space",
    [FACT_GLOBAL_VARIABLES] = "__opencl_c_program_scope_global_variables",
    [FACT_ATOMIC_ACQ_REL] = "__opencl_c_atomic_order_acq_rel",
    [FACT_ATOMIC_SEQ_CST] = "__opencl_c_atomic_order_seq_cst",
    [FACT_ATOMIC_DEVICE] = "__opencl_c_atomic_scope_device",
    [FACT_ATOMIC_ALL_DEVICES] = "__opencl_c_atomic_scope_all_devices",
    [FACT_PIPES] = "__opencl_c_pipes",
    [FACT_DEVICE_ENQUEUE] = "__opencl_c_device_enqueue",
};

const char *target_language_feature(TargetFact fact) {
    return language_features[fact];
}

static char **macros_in_row(size_t row, Api api) {
    return g_strsplit(api == API_OPENCL ? feature_macros[row].opencl : feature_macros[row].glsl,
                      " ", -1);
}

static bool is_extension(const char *macro) {
    return g_str_has_prefix(macro, "cl_") || g_str_has_prefix(macro, "cles_");
}

bool target_is_vendor_macro(const char *macro) {
    return g_str_has_prefix(macro, "cl_") && !g_str_has_prefix(macro, "cl_khr_") &&
           !g_str_has_prefix(macro, "cl_ext_");
}

static bool lacks_feature_of(const TargetProfile *profile, const char *macro) {
    for (size_t row = 0; row < G_N_ELEMENTS(feature_macros); row++) {
        if (!target_lacks(profile, feature_macros[row].fact))
            continue;
        g_auto(GStrv) macros = macros_in_row(row, profile->api);
        if (g_strv_contains((const char *const *)macros, macro))
            return true;
    }
    for (TargetFact fact = 0; fact < FACT_COUNT; fact++)
        if (g_strcmp0(language_features[fact], macro) == 0)
            return target_lacks(profile, fact);
    return false;
}

MacroState profile_macro(const TargetProfile *profile, const char *macro) {
    if (lacks_feature_of(profile, macro))
        return MACRO_LACKED;
    if (profile->api != API_OPENCL)
        return MACRO_UNKNOWN;
    // Only an embedded profile may lack 64-bit integers.
    if (g_str_equal(macro, "__EMBEDDED_PROFILE__") && target_lacks(profile, FACT_INT64))
        return MACRO_DEFINED;
    if (g_str_equal(macro, OPENCL_VERSION_MACRO) && profile_opencl_version(profile) > 0)
        return MACRO_DEFINED;
    if (!profile->extensions || !is_extension(macro))
        return MACRO_UNKNOWN;
    return g_strv_contains(profile->extensions, macro) ? MACRO_DEFINED : MACRO_UNLISTED;
}

int64_t profile_opencl_version(const TargetProfile *profile) {
    int64_t stated = profile->facts[FACT_DEVICE_VERSION];
    return stated != TARGET_UNKNOWN ? stated : profile->facts[FACT_LANGUAGE_VERSION];
}

void profile_set_extensions(TargetSet *set, TargetProfile *profile, const char *names) {
    g_auto(GStrv) words = g_strsplit_set(names, " \t\r\n", -1);
    const char **kept = ARENA_NEW(set->arena, const char *, g_strv_length(words) + 1);
    profile->extensions = kept;
    for (char **word = words; *word; word++)
        if (**word)
            *kept++ = arena_keep(set->arena, g_strdup(*word));
    *kept = NULL;
}

void profile_list_gained_features(TargetSet *set, TargetProfile *profile,
                                  const TargetProfile *base) {
    g_autofree char *inherited = g_strjoinv(" ", (char **)profile->extensions);
    g_autoptr(GString) names = g_string_new(inherited);
    for (size_t row = 0; row < G_N_ELEMENTS(feature_macros); row++) {
        TargetFact fact = feature_macros[row].fact;
        if (target_has(base, fact) || target_lacks(profile, fact) ||
            profile->facts[fact] == base->facts[fact])
            continue;
        g_auto(GStrv) macros = macros_in_row(row, profile->api);
        for (char **macro = macros; *macro; macro++)
            if (is_extension(*macro) && !target_is_vendor_macro(*macro))
                g_string_append_printf(names, " %s", *macro);
    }
    profile_set_extensions(set, profile, names->str);
}
