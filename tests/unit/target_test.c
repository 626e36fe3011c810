// Tests of device profiles: the built-in ones, the three file formats, and bad files.
#include "analyzer/target/target.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TargetSet, target_set_free)

// JSON is written with ' for " here.
static TargetSet *try_parse(const char *quoted, GError **error) {
    g_autofree char *text = g_strdelimit(g_strdup(quoted), "'", '"');
    return target_set_parse("dir/gpu.json", text, strlen(text), error);
}

static TargetSet *parse(const char *quoted) {
    g_autoptr(GError) error = NULL;
    TargetSet *set = try_parse(quoted, &error);
    if (!set)
        fail_msg("%s", error->message);
    return set;
}

static void assert_refused(const char *quoted, const char *expected) {
    g_autoptr(GError) error = NULL;
    assert_null(try_parse(quoted, &error));
    if (!strstr(error->message, expected) || !g_str_has_prefix(error->message, "dir/gpu.json:"))
        fail_msg("'%s' lacks '%s'", error->message, expected);
}

static void every_builtin_fact_has_a_source(void **state) {
    (void)state;
    g_autoptr(TargetSet) set = target_set_builtin();
    assert_int_equal(set->targets->len, 14);
    for (unsigned i = 0; i < set->targets->len; i++) {
        const Target *target = set->targets->pdata[i];
        for (unsigned api = 0; api < TARGET_API_COUNT; api++) {
            const TargetProfile *profile = target->profiles[api];
            for (unsigned fact = 0; profile && fact < FACT_COUNT; fact++)
                if (profile->facts[fact] != TARGET_UNKNOWN)
                    assert_string_not_equal(profile->sources[fact], target->name);
        }
    }
}

static void only_the_default_set_is_unnamed(void **state) {
    (void)state;
    g_autoptr(TargetSet) desktop = target_set_load(NULL, NULL);
    g_autoptr(TargetSet) named = target_set_load((const char *[]){"apple", "apple", NULL}, NULL);
    assert_false(desktop->named);
    assert_int_equal(desktop->targets->len, 4);
    assert_true(named->named);
    assert_int_equal(named->targets->len, 1);
    assert_null(target_profile(desktop, 3, API_OPENGL));
    assert_int_equal(target_profile(named, 0, API_OPENGL)->api, API_VULKAN);
}

static void a_target_answers_for_its_own_language_only(void **state) {
    (void)state;
    g_autoptr(TargetSet) set = target_set_load((const char *[]){"gles31", "beignet", NULL}, NULL);
    assert_true(target_lacks(target_profile(set, 0, API_OPENGL), FACT_FP64));
    assert_null(target_profile(set, 0, API_OPENCL));
    assert_null(target_profile(set, 1, API_VULKAN));
}

static void a_profile_extends_a_builtin_one(void **state) {
    (void)state;
    g_autoptr(TargetSet) set = parse("\xef\xbb\xbf{'kcheck-profile': 1, 'extends': 'apple',\r\n"
                                     "'opencl': {'local-memory': 1000, 'fp64': null}}");
    const TargetProfile *profile = target_profile(set, 0, API_OPENCL);
    assert_string_equal(profile->target, "gpu.json");
    assert_int_equal(profile->facts[FACT_LOCAL_MEMORY], 1000);
    assert_string_equal(profile->sources[FACT_LOCAL_MEMORY], "dir/gpu.json");
    assert_int_equal(profile->facts[FACT_GROUP_SIZE], 256);
    assert_false(target_lacks(profile, FACT_FP64));
    assert_false(target_has(profile, FACT_FP64));
    assert_string_equal(target_profile(set, 0, API_VULKAN)->target, "gpu.json");
}

static void bad_files_name_the_place(void **state) {
    (void)state;
    assert_refused("", ":1:1: not valid JSON");
    assert_refused("{'platforms': [\n  {'a': 1", ":2:9: not valid JSON");
    assert_refused("[1]", "this is not the output of");
    assert_refused("{'kcheck-profile': 2}", "kcheck-profile must be 1");
    assert_refused("{'kcheck-profile': 1}", "the profile has no facts");
    assert_refused("{'kcheck-profile': 1, 'metal': {}}", "unknown key 'metal'");
    assert_refused("{'kcheck-profile': 1, 'name': 3}", "name must be a string");
    assert_refused("{'kcheck-profile': 1, 'extends': 'x'}", "extends: there is no");
    assert_refused("{'kcheck-profile': 1, 'gles': 3}", "gles must be an object");
    assert_refused("{'kcheck-profile': 1, 'opencl': [{}, {'fp64': 1}]}", "opencl[1].fp64 must be");
    assert_refused("{'kcheck-profile': 1, 'gles': {'group-size': -4}}", "gles.group-size must be");
    assert_refused("{'kcheck-profile': 1, 'gles': {'fp65': true}}", "gles: unknown fact 'fp65'");
    assert_refused("{'platforms': [], 'devices': []}", "devices: clinfo listed no");
    assert_refused("{'platforms': [], 'devices': [{'online': [{}]}]}",
                   "devices[0].online[0] has no CL_DEVICE_NAME");
    assert_refused("{'capabilities': {}}", "VkPhysicalDeviceProperties.limits");
}

static void clinfo_gives_a_target_for_each_device(void **state) {
    (void)state;
    g_autoptr(TargetSet) set =
        parse("{'platforms': [], 'devices': [{'online': ["
              "{'CL_DEVICE_NAME': 'A', 'CL_DEVICE_EXTENSIONS': 'cl_khr_fp64x  cl_khr_fp16',"
              " 'CL_DEVICE_PROFILE': 'EMBEDDED_PROFILE', 'CL_DEVICE_LOCAL_MEM_SIZE': '<error>',"
              " 'CL_DEVICE_OPENCL_C_VERSION': 'OpenCL C 1.1 x',"
              " 'CL_DEVICE_SUB_GROUP_SIZES_INTEL': [16, 8, 32]}]}, {'online': ["
              "{'CL_DEVICE_NAME': 'A', 'CL_DEVICE_EXTENSIONS': 'cl_APPLE_clut cl_khr_fp64',"
              " 'CL_DEVICE_VENDOR': 'NVIDIA', 'CL_DEVICE_MAX_WORK_ITEM_SIZES': [9, 8, 7]}]}]}");
    const TargetProfile *first = target_profile(set, 0, API_OPENCL);
    assert_true(target_lacks(first, FACT_FP64) && target_lacks(first, FACT_INT64));
    assert_true(target_has(first, FACT_FP16));
    assert_int_equal(first->facts[FACT_LOCAL_MEMORY], TARGET_UNKNOWN);
    assert_int_equal(first->facts[FACT_LANGUAGE_VERSION], 110);
    assert_int_equal(first->facts[FACT_SUBGROUP_MIN], 8);
    assert_int_equal(first->facts[FACT_SUBGROUP_MAX], 32);
    const TargetProfile *second = target_profile(set, 1, API_OPENCL);
    assert_string_equal(second->target, "A (2)");
    assert_true(target_has(second, FACT_INT64) && target_has(second, FACT_BUG_CVTA_CONST));
    assert_int_equal(second->facts[FACT_GROUP_SIZE_Z], 7);
}

static void vulkaninfo_is_read_in_its_older_shape_too(void **state) {
    (void)state;
    g_autoptr(TargetSet) set =
        parse("{'VkPhysicalDeviceProperties': {'deviceName': 'Old', 'limits':"
              " {'maxPushConstantsSize': 128, 'sparseAddressSpaceSize': 18446744073709551615}},"
              " 'VkPhysicalDeviceFeatures': {'shaderFloat64': 1, 'shaderInt64': 0},"
              " 'VkPhysicalDeviceSubgroupProperties':"
              " {'subgroupSize': 64, 'supportedOperations': 9}}");
    const TargetProfile *profile = target_profile(set, 0, API_VULKAN);
    assert_true(target_has(profile, FACT_FP64) && target_has(profile, FACT_SUBGROUP_BALLOT));
    assert_true(target_lacks(profile, FACT_INT64) && target_lacks(profile, FACT_FP16));
    assert_true(target_lacks(profile, FACT_SUBGROUP_SHUFFLE));
    assert_int_equal(profile->facts[FACT_PUSH_CONSTANTS], 128);
    assert_int_equal(profile->facts[FACT_SUBGROUP_MIN], 64);
}

static GPtrArray *variants_over(const TargetSet *set, const char *name) {
    g_autoptr(GArray) macros = g_array_new(false, false, sizeof(TestedMacro));
    g_array_append_vals(macros, &(TestedMacro){name, false}, 1);
    return target_set_variants(set, API_OPENCL, macros);
}

static void targets_part_only_over_macros_that_are_tested(void **state) {
    (void)state;
    g_autoptr(TargetSet) set = target_set_load(NULL, NULL);
    g_autoptr(GPtrArray) together = variants_over(set, "OTHER");
    assert_int_equal(together->len, 1);
    g_autoptr(GPtrArray) apart = variants_over(set, "cl_khr_fp64");
    assert_int_equal(apart->len, 2);
    const TargetVariant *with = apart->pdata[0], *without = apart->pdata[1];
    assert_null(with->lacked[0]);
    assert_string_equal(without->lacked[0], "cl_khr_fp64");
    assert_string_equal(target_profile(without->targets, 0, API_OPENCL)->target, "intel");
    assert_false(without->targets->named);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_builtin_fact_has_a_source),
        cmocka_unit_test(only_the_default_set_is_unnamed),
        cmocka_unit_test(a_target_answers_for_its_own_language_only),
        cmocka_unit_test(a_profile_extends_a_builtin_one),
        cmocka_unit_test(bad_files_name_the_place),
        cmocka_unit_test(clinfo_gives_a_target_for_each_device),
        cmocka_unit_test(vulkaninfo_is_read_in_its_older_shape_too),
        cmocka_unit_test(targets_part_only_over_macros_that_are_tested),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
