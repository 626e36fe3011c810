"""Which double literals --fix turns into floats. Most cases run nothing, so the source decides."""
import pytest

from tests.e2e.samples import write


def kernel(statement, before="", name="k"):
    return (f"{before}\nkernel void {name}(global float *v, float y, float z, int n) {{\n"
            f"    size_t i = get_global_id(0);\n    float x = v[i];\n    {statement}\n}}\n")


def assert_fixed(kcheck, files, *options):
    write(kcheck.folder, files)
    report = kcheck.json(".", "--fix", "--select", "unsupported-64bit", *options)
    assert report["findings"] == []
    assert report["fixed"] > 0


def assert_kept(kcheck, files, *options):
    write(kcheck.folder, files)
    report = kcheck.json(".", "--fix", "--select", "unsupported-64bit", *options)
    assert {name: (kcheck.folder / name).read_text() for name in files} == files
    assert {finding["check"] for finding in report["findings"]} == {"unsupported-64bit"}
    assert not any("edits" in finding for finding in report["findings"])
    return report


@pytest.mark.parametrize("statement", [
    "v[i] = x * 0.1;",
    "v[i] *= 0.99;",
    "v[i] += 0.1 * y;",
    "v[i] = x * 1.8 + 32.0;",
    "v[i] = (x - 32.0) / 1.8;",
    "v[i] = 2.0 * x - 1.0;",
    "v[i] = 0.299 * x + 0.587 * y + 0.114 * z;",
    "v[i] = (1.0 - x) * y + x * z;",
    "v[i] = 4.0 / 3.0 * M_PI * v[i] * v[i] * v[i];",
    "v[i] = 0.5 * y * x * x;",
    "v[i] = 1.0 / (1.0 + exp(-0.1 * x));",
    "v[i] = sqrt(x * 0.1) + sin(x * 0.5);",
    "v[i] = x > 0.5 ? x * 0.1 : -0.3;",
    "v[i] = x * 1e-20;",
    "v[i] = exp(-0.5 * x * x);",
    "float t = x * 3.0; v[i] = t > y;",
    "float t = x * 0.1; v[i] = clamp(t, 0.0f, 1.0f);",
    "v[i] = (i + 0.5) * y;",
    "v[i] = v[(i + 1) % 8] * 0x1.8p-3;",
    "v[i] = (int)(x * 0.5);",
    "v[i] = convert_float(x * 0.1) + (float)(y / 3.0);",
    "float4 q = (float4)(x * 0.1, 0.2, y, z); v[i] = q.x + q.y;",
    "float w[2] = {0.1, x * 0.2}; v[i] = w[n & 1];",
])
def test_plain_arithmetic_is_fixed(kcheck, statement):
    assert_fixed(kcheck, {"k.cl": kernel(statement)})


@pytest.mark.parametrize("statement, reason", [
    ("v[i] = x > 0.1;", "comparison"),
    ("v[i] = 0.5 < x * 3.0;", "comparison"),
    ("v[i] = x * (n == 16777216.0);", "comparison"),
    ("for (float t = 0; t < 1.0f; t += 0.1) v[i]++;", "compared"),
    ("float grey = 0.299 * x + 0.587 * y; v[i] = (uchar)(grey * 255);", "whole number"),
    ("v[i] = (x + 1e-10) - x;", "cancel"),
    ("v[i] = (x + 1e-10) + -x;", "cancel"),
    ("v[i] = (x - 1.0) + 1.0;", "cancel"),
    ("v[i] -= x * 1.0000001;", "cancel"),
    ("v[i] = x * (1.0 - 0.9999999);", "cancel"),
    ("v[i] = y * y - 4.0 * x * z;", "cancel"),
    ("v[i] = exp(x * 0.5) - 1.0;", "cancel"),
    ("v[i] = sqrt(x * 1.1 * x);", "range"),
    ("v[i] = x * 1.0 * y / z;", "range"),
    ("v[i] = x * 1e30 * 1e-30;", "range"),
    ("v[i] = x * 1e-30 * y;", "range"),
    ("v[i] = x * (1e30 * 1e30);", "range"),
    ("v[i] = log(exp(x * 2.0));", "range"),
    ("v[i] = log(1.0 + x);", "magnify"),
    ("v[i] = floor(x + 0.5);", "magnify"),
    ("v[i] = sin(x * 0.1);", "magnify"),
    ("v[i] = 1 / (x + 0.1);", "magnify"),
    ("v[i] = pow(1.0 + x, 1e6);", "magnify"),
    ("v[i] = nextafter(x * 2.0, 9.0);", "function"),
    ("v[i] = (int)(x * 0.1);", "integer"),
    ("n *= x * 0.5; v[i] = n;", "integer"),
    ("v[i] = x * 0.1 + sizeof(x * 0.1);", "not simply"),
    ("v[i] = as_int2(x * 0.5).y;", "not simply"),
    ("v[i] = as_float2(x * 0.5).y;", "not simply"),
    ("v[i] = convert_float_rtz(x * 0.1);", "not simply"),
    ('printf("%.12f", x * 0.1);', "not simply"),
    ("v[i] = x * 0.\\\n1;", "compile"),
])
def test_a_change_beyond_rounding_is_described(kcheck, statement, reason):
    report = assert_kept(kcheck, {"k.cl": kernel(statement)}, "--no-run")
    assert any(reason in place["message"] for place in report["findings"][0]["related"])


@pytest.mark.parametrize("before, statement", [
    ("#define F(a) a##f\n#define B(a) (F(a) + x * a)", "v[i] = B(0.1);"),
    ("#define B(a) (y * 1##a + x * a)", "v[i] = B(0.5);"),
    ("#define SHOW(a) (printf(#a), (float)(x * a))", "v[i] = SHOW(0.1);"),
    ("#define K 0.29", "int m = K * 100; v[i] = x * K + m;"),
    ("#define K 0.1\nconstant double exact = K;", "v[i] = x * K;"),
    ("#define K 0.1\nint unused(float a) { return a > K; }", "v[i] = x * K;"),
    ("#define K 0.1\n#define L K\n#ifdef A\nconstant int m = L * 30;\n#endif", "v[i] = x * K;"),
    ("#define K 0.1", "char bytes[sizeof(K)]; v[i] = x * K + sizeof bytes;"),
    ("#define M_PI_F 3.14f", "v[i] = x * M_PI;"),
    ("#define TAU (2 * M_PI)\n#define TURN TAU\nconstant double t = TURN;", "v[i] = x * TAU;"),
])
def test_every_use_of_a_macro_counts(kcheck, before, statement):
    assert_kept(kcheck, {"k.cl": kernel(statement, before)}, "--no-run")


EITHER = "#ifdef WIDE\n{}\n#else\n{}\n#endif\n"
REAL = EITHER.format("typedef double real;", "typedef float real;")


@pytest.mark.parametrize("before, statement", [
    (REAL, "real r = x; v[i] = r * 0.1;"),
    (REAL, "real r = x * 0.1; v[i] = r;"),
    (REAL, "v[i] = (real)x * 0.1;"),
    (REAL + "typedef real number;", "number r; r = x * 0.1; v[i] = r;"),
    (REAL + "typedef struct { real a; } S;", "S s = {x}; v[i] = s.a * 0.1;"),
    (REAL + "typedef struct { real a[1]; } S;", "S s = {{x * 0.1}}; v[i] = s.a[0];"),
    (REAL + "real tenth(float a) { return a * 0.1; }", "v[i] = tenth(x);"),
    (REAL + "float same(real a) { return a; }", "v[i] = same(x * 0.1);"),
    (REAL, "real r = x; __typeof__(r) s = r; v[i] = s * 0.1;"),
    (REAL, "real r = x; __auto_type s = r; v[i] = s * 0.1;"),
    ("#ifndef T\n#define T float\n#endif", "T r = x; v[i] = r * 0.1;"),
    ("#define T float\n#ifdef WIDE\n#undef T\n#define T int\n#endif", "T r = x; v[i] = r * 0.1;"),
    ("#ifdef WIDE\n#define float double\n#endif", "v[i] = x * 0.1;"),
    ("", "\n" + EITHER.format("double r = x;", "float r = x;") + "v[i] = r * 0.1;"),
    ("", "{\n#ifdef WIDE\ndouble x = y;\n#endif\nv[i] = x * 0.1; }"),
    ("", "v[i] = x * 0.1\n#ifdef LESS\n- y\n#endif\n;"),
    (EITHER.format("#define USE(a) (a > y)", "#define USE(a) (a)"), "v[i] = USE(x * 0.1);"),
])
def test_another_branch_may_give_other_types(kcheck, before, statement):
    assert_kept(kcheck, {"k.cl": kernel(statement, before)}, "--no-run")


@pytest.mark.parametrize("before, statement", [
    ("typedef float real;\n#define T real", "T r = x; v[i] = r * 0.1;"),
    (REAL, "real r = y; v[i] = x * 0.1; v[i] += r;"),
    ("#ifndef STEP\n#define STEP 2\n#endif", "v[i] = v[i * STEP] * 0.1;"),
    ("#ifndef GAIN\n#define GAIN 0.1\n#endif", "v[i] = x * GAIN;"),
    ("#ifndef M_PI\n#define M_PI 3.14159\n#endif", "v[i] = x * M_PI;"),
    ("", '\n#ifdef DEBUG\nprintf("%f", x);\n#endif\nv[i] = x * 0.1;'),
    ("", "\n#ifndef OFF\nfloat r = x; v[i] = r * 0.1;\n#endif"),
    ("#define K 0.1\nconstant float third = K / 3.0;", "v[i] = x * K + third;"),
    ("#define TIMES(a, b) ((a) * (b))", "v[i] = TIMES(x, 0.1);"),
])
def test_macros_that_do_not_bear_on_it_are_no_obstacle(kcheck, before, statement):
    assert_fixed(kcheck, {"k.cl": kernel(statement, before)})


def test_a_type_from_an_option_may_be_another_next_time(kcheck):
    assert_kept(kcheck, {"k.cl": kernel("T r = x; v[i] = r * 0.1;")}, "-DT=float")


def test_a_type_from_one_of_two_headers(kcheck):
    choice = EITHER.format('#include "d.h"', '#include "f.h"')
    assert_kept(kcheck, {"k.cl": kernel("real r = x; v[i] = r * 0.1;", choice),
                         "f.h": "typedef float real;\n", "d.h": "typedef double real;\n"})


CALLER = kernel("v[i] = tenth(x);", '#include "c.h"')
HELPER = "#ifndef C_H\n#define C_H\nfloat tenth(float a) { return a * 0.1; }\n#endif // C_H\n"


@pytest.mark.parametrize("preamble", ["#define T float\n", "typedef float T;\n"])
def test_a_header_whose_types_come_from_its_includer(kcheck, preamble):
    assert_kept(kcheck, {"f.cl": preamble + CALLER, "c.h": HELPER.replace("float", "T")})


def test_a_header_that_settles_its_own_types_is_fixed(kcheck):
    assert_fixed(kcheck, {"a.cl": CALLER, "b.cl": kernel("v[i] = y;", '#include "c.h"'),
                          "c.h": '#include "t.h"\n' + HELPER.replace("float", "T"),
                          "t.h": "#ifndef T_H\n#define T_H\ntypedef float T;\n#endif\n"})


def test_an_includer_that_makes_floats_doubles_keeps_the_header(kcheck):
    assert_kept(kcheck, {"a.cl": CALLER, "z.cl": "#define float double\n" + CALLER, "c.h": HELPER})


def test_a_kernel_file_that_another_includes_keeps_its_macro(kcheck):
    assert_kept(kcheck, {"a.cl": kernel("v[i] = x * K;", "#define K 0.1"),
                         "z.cl": kernel("v[i] = x > K;", '#include "a.cl"', "other")})


@pytest.mark.parametrize("order", [1, -1])
def test_a_run_that_differs_keeps_the_literal_for_every_kernel(kcheck, order):
    kernels = [kernel("v[i] = offset(x, 1);"),
               kernel("v[i] = offset(1 + x * x, -(1 + x * x));", name="other")]
    helper = "float offset(float a, float b) { return a + 1e-10 + b; }"
    assert_kept(kcheck, {"k.cl": helper + "".join(kernels[::order])})


def test_one_kernels_obstacle_does_not_stop_another(kcheck):
    stuck = kernel("v[i] = x * 0.\\\n1;", name="stuck")
    write(kcheck.folder, {"k.cl": stuck + kernel("v[i] = x * 0.3;")})
    assert kcheck.json("k.cl", "--fix")["fixed"] == 1
    assert (kcheck.folder / "k.cl").read_text() == stuck + kernel("v[i] = x * 0.3f;")
