// Fuzzes the readers of --target files, and what is done with the profiles that they accept.
#include "analyzer/target/target.h"

static const TestedMacro tested[] = {
    {OPENCL_VERSION_MACRO, false},
    {"cl_khr_fp64", false},
    {"cl_nv_pragma_unroll", false},
    {"GL_EXT_buffer_reference", false},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GError) error = NULL;
    TargetSet *set = target_set_parse("fuzz.json", (const char *)data, size, &error);
    g_assert((set == NULL) == (error != NULL));
    if (!set)
        return 0;
    g_autoptr(GString) listing = g_string_new(NULL);
    target_set_describe(set, false, listing);
    target_set_describe(set, true, listing);
    g_autoptr(GArray) macros = g_array_new(false, false, sizeof(TestedMacro));
    g_array_append_vals(macros, tested, G_N_ELEMENTS(tested));
    for (Api api = API_OPENCL; api <= API_GLES; api++)
        g_ptr_array_unref(target_set_variants(set, api, macros));
    target_set_free(set);
    return 0;
}
