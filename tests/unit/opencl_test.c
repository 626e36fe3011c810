// The OpenCL C front end: versions, the translator's traps, positions and source facts.
#include "tests/unit/support.h"

#include <string.h>

#define HEADERS PROJECT_ROOT "/tests/unit/headers"
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

static void tries_newer_versions(void **state) {
    (void)state;
    const char *generic = "kernel void k(global int *o) { int *p = o; *p = 1; }";
    Source *plain = support_compile("a.CL", "kernel void k(global int *o) { *o = 1; }");
    Source *newer = support_compile("a.cl", generic);
    Source *pinned = support_compile_with(
        (FrontendInput){.path = "a.cl", .flags = LIST("-cl-std=CL1.1", "-cl-mad-enable")}, generic);
    assert_int_equal(plain->version, 120);
    assert_int_equal(newer->version, 200);
    assert_int_equal(pinned->version, 110);
    assert_false(support_first_error(pinned, "a.cl", 1)->about_constant_cast);
    source_free(plain);
    source_free(newer);
    source_free(pinned);
}

static void survives_the_translators_traps(void **state) {
    (void)state;
    static const char *const kernels[] = {
        "inline float4 get(image2d_t m, sampler_t s) { return read_imagef(m, s, (int2)(0)); }"
        "kernel void k(image2d_t m, sampler_t s, global float4 *o) { *o = get(m, s); }",
        "kernel void k(int flags) { barrier(flags); mem_fence(flags); }",
        "kernel void k(int f) { work_group_barrier(f, memory_scope_device);"
        " atomic_work_item_fence(f, memory_order_release, memory_scope_work_group); }",
        "kernel void k(global atomic_int *a, memory_order m) { atomic_store_explicit(a, 1, m); }",
        "kernel void k(global int *o, int i) { int a[8] = {0}; *o = a[i]; }",
        "kernel void k(global float4 *o, int c) { *o = c ? (float4)(1) : (float4)(2); }",
        "kernel void k(global int *o) { __asm__(\"mov.u32 %0, %%laneid;\" : \"=r\"(*o)); }",
        "kernel void k(global uint *o) { *o = amd_bfe(*o, 1u, 2u); }",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kernels); i++) {
        Source *source = support_compile("a.cl", kernels[i]);
        support_assert_valid(source);
        source_free(source);
    }
}

static void gives_no_module_without_a_kernel(void **state) {
    (void)state;
    Source *source = support_compile("a.cl", "int helper(void) { return 1; }");
    assert_null(source->words);
    source_free(source);
}

static void places_an_error_at_the_use_of_a_macro(void **state) {
    (void)state;
    Source *source = support_try_compile(
        "a.cl", "\xef\xbb\xbf// caf\xe9\r\nR\"(\r\n#define GET WIDTH\r\n#line 90 \"absent.cl\"\r\n"
                "kernel void k(global int *o) { *o = GET; }\r\n)\"");
    const CompileError *error = support_first_error(source, "a.cl", 5);
    assert_int_equal(error->at.column, 37);
    assert_int_equal(error->at.end_column, 40);
    assert_non_null(strstr(error->hint, "-D"));
    assert_int_equal(source->errors->len, 1);
    source_free(source);
}

static void follows_headers_and_line_marks(void **state) {
    (void)state;
    FrontendInput input = {.path = "a.cl", .flags = LIST("-I" HEADERS)};
    Source *included = support_compile_with(input, "#include <broken.inc>");
    Source *cycle = support_compile_with(input, "#include <cycle.inc>");
    Source *marked = support_compile_with(input, "#line 2 \"" HEADERS "/host.inc\"\n\nwrong x;");
    support_first_error(included, "broken.inc", 3);
    assert_int_equal(included->files->len, 2);
    assert_non_null(strstr(support_first_error(cycle, "cycle.inc", 1)->message, "too deeply"));
    support_first_error(marked, "host.inc", 3);
    source_free(included);
    source_free(cycle);
    source_free(marked);
}

static void marks_casts_of_constant_pointers(void **state) {
    (void)state;
    Source *source =
        support_try_compile("a.cl", "kernel void k(constant int *c) { int *p = (int *)c; }");
    assert_true(support_first_error(source, "a.cl", 1)->about_constant_cast);
    source_free(source);
}

static void records_declarations_and_pragmas(void **state) {
    (void)state;
    Source *source =
        support_compile("a.cl", "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
                                "#if 0\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif\n"
                                "typedef struct { char tag; uint2 ids[2]; } Job;\n"
                                "kernel void k(global Job *jobs) { // first\n"
                                "    { float tile[4]; }\n}");
    assert_non_null(source_extension(source, "cl_khr_fp64"));
    assert_null(source_extension(source, "cl_khr_fp16"));
    const SourceMember *ids = source_member(source, "struct.Job.1", 8);
    assert_string_equal(ids->name, "ids");
    assert_true(ids->is_unsigned);
    assert_null(source_member(source, "Job", 1));
    Position tile = source_declaration(source, "k", "tile");
    assert_int_equal(tile.line, 7);
    assert_int_equal(tile.column, 13);
    assert_int_equal(source_declaration(source, NULL, "tile").line, 0);
    const SourceComment *comment = &g_array_index(source->comments, SourceComment, 0);
    assert_string_equal(comment->text, " first");
    assert_false(comment->alone);
    source_free(source);
}

static void hides_absent_macros_from_tests_alone(void **state) {
    (void)state;
    FrontendInput input = {.path = "a.cl", .absent_macros = LIST("cl_khr_fp64")};
    Source *guarded =
        support_compile_with(input, "#ifdef cl_khr_fp64\nwrong x;\n#endif\n"
                                    "kernel void k(global double *o) { *o = sin(*o); }");
    Source *required =
        support_compile_with(input, "#ifndef cl_khr_fp64\n#error no\n#endif\nkernel void k() {}");
    assert_true(source_tests_macro(guarded, "cl_khr_fp64"));
    assert_non_null(guarded->words);
    assert_non_null(required->words);
    source_free(guarded);
    source_free(required);
}

// Each use as "line:kind", with the place and text of its edit if it has one.
static void assert_wide_uses(const char *text, const char *expected) {
    Source *source = support_compile("a.cl", text);
    const GArray *uses = source_wide_uses(source);
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < uses->len; i++) {
        const WideUse *use = &g_array_index(uses, WideUse, i);
        g_string_append_printf(found, "%u:%c", use->at.line, "DLI"[use->kind]);
        if (use->edit_count > 0)
            g_string_append_printf(found, "=%s@%u:%u", use->as_float, use->spelled_at.line,
                                   use->spelled_at.column);
        g_string_append_c(found, ' ');
    }
    assert_string_equal(found->str, expected);
    source_free(source);
}

#define KERNEL(body) "kernel void k(global float *o) {\n" body "}"

static void tells_size_t_from_long(void **state) {
    (void)state;
    assert_wide_uses("typedef size_t id_t;" KERNEL(
                         "id_t i = get_global_id(0) * 2; o[i] = sizeof(*o); uint m = 1UL << 3;"),
                     "");
    assert_wide_uses("typedef ulong2 pair;" KERNEL("pair p;\n*o = (long)*o;"), "2:I 3:I ");
}

static void finds_literals_that_widen(void **state) {
    (void)state;
    assert_wide_uses(KERNEL("float h = 0.5; *o = (float)(1.0 / 3.0) * h;"), "");
    assert_wide_uses(KERNEL("*o *= 0.5;\n*o = *o * M_PI;\n*o += 1e-300;"),
                     "2:L=0.5f@2:7 3:L=M_PI_F@3:11 4:L ");
    assert_wide_uses("#define TAU (2.0 * M_PI)\n" KERNEL("*o *= TAU;"),
                     "3:L=2.0f@1:14 3:L=M_PI_F@1:20 ");
    assert_wide_uses("#define HALF 0.5\nvoid f(double d) {}" KERNEL("*o *= HALF;"),
                     "2:D 3:L=0.5f@1:14 ");
    assert_wide_uses("#define TENTH 0.1\nvoid f(double *d) { *d *= TENTH; }" KERNEL("*o *= TENTH;"),
                     "2:D 2:D 2:L 3:L ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tries_newer_versions),
        cmocka_unit_test(survives_the_translators_traps),
        cmocka_unit_test(gives_no_module_without_a_kernel),
        cmocka_unit_test(places_an_error_at_the_use_of_a_macro),
        cmocka_unit_test(follows_headers_and_line_marks),
        cmocka_unit_test(marks_casts_of_constant_pointers),
        cmocka_unit_test(records_declarations_and_pragmas),
        cmocka_unit_test(hides_absent_macros_from_tests_alone),
        cmocka_unit_test(tells_size_t_from_long),
        cmocka_unit_test(finds_literals_that_widen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
