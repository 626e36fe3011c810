"""unsupported-64bit: the run with floats, and the edits that take doubles out of float code."""
import json
import re

import pytest

from tests.e2e.samples import write


def kernel(statement, before=""):
    return (f"{before}\nkernel void k(global float *v) {{\n"
            f"    size_t i = get_global_id(0);\n    {statement}\n}}\n")


def largest_difference(kcheck, statement):
    (kcheck.folder / "k.cl").write_text(kernel(statement))
    found = re.search(r"largest relative difference of ([\de.+-]+)", kcheck("k.cl").stdout)
    return float(found[1])


def test_cancellation_shows_that_float_is_not_enough(kcheck):
    assert largest_difference(kcheck, "double big = 1e9; v[i] = (big + v[i]) - big;") > 0.5


def test_a_product_loses_only_rounding(kcheck):
    assert 0 < largest_difference(kcheck, "double x = v[i]; v[i] = x * 0.1 * x;") < 1e-6


@pytest.mark.parametrize("before, statement, mended", [
    ("", "v[i] = pow(v[i] * 2., 1e-1) * M_PI;", "pow(v[i] * 2.f, 1e-1f) * M_PI_F"),
    ("#define TAU (2 * M_PI)", "v[i] = v[i] * TAU + TAU * i;", "#define TAU (2 * M_PI_F)"),
])
def test_the_fix_leaves_no_double(kcheck, before, statement, mended):
    path = kcheck.folder / "k.cl"
    path.write_text(kernel(statement, before))
    kcheck("--fix", path)
    assert mended in path.read_text()
    assert kcheck.json(path)["findings"] == []


@pytest.mark.parametrize("statement", [
    "v[i] = v[i] * 1e-60 * 1e60;",
    "v[i] = v[i] * 0.5 + DBL_EPSILON;",
    "v[i] = v[i] / 4294967295.0;",
    "v[i] = (v[i] + 6755399441055744.0) - 6755399441055744.0;",
    "v[i] = (int)(i * 0.7) % 5;",
    "double x = v[i]; v[i] = x * 0.5;",
    "\n#define K 0.1\n#ifdef WIDE\ndouble x = K;\n#endif\nv[i] *= v[i] * K;",
])
def test_no_fix_where_the_meaning_would_change(kcheck, statement):
    path = kcheck.folder / "k.cl"
    path.write_text(kernel(statement))
    assert "[unsupported-64bit]" in kcheck("--fix", path).stdout
    assert path.read_text() == kernel(statement)


def opted_in(name, comment=""):
    return (f"#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
            f"kernel void {name}(global double *v) {{\n"
            f"    v[get_global_id(0)] *= 3;{comment}\n}}\n")


PROJECT = {
    "a.cl": opted_in("a"),
    "b.cl": opted_in("b1") + opted_in("b2"),
    "c.comp": "#version 450\nlayout(local_size_x = 8) in;\n"
              "layout(std430, binding = 0) buffer B { double v[]; };\n"
              "void main() { v[gl_GlobalInvocationID.x] *= 3; }\n",
}


def noted_files(report):
    [note] = report["findings"]
    return [note["file"]] + [place["file"] for place in note["related"] if place.get("repeat")]


def test_one_note_names_every_file_that_opts_in(kcheck):
    write(kcheck.folder, PROJECT)
    assert noted_files(kcheck.json(".")) == list(PROJECT)
    text = kcheck(".").stdout
    assert text.count("note[unsupported-64bit]") == 1
    assert "'b1' and 1 more (b.cl:3)" in text
    [result] = json.loads(kcheck(".", "--format", "sarif").stdout)["runs"][0]["results"]
    assert {"b.cl", "c.comp"} <= {place["physicalLocation"]["artifactLocation"]["uri"]
                                  for place in result["relatedLocations"]}


def test_errors_and_the_matrix_keep_every_kernel(kcheck):
    write(kcheck.folder, PROJECT)
    assert len(kcheck.json(".", "--target", "apple")["findings"]) == 4
    rows = kcheck.json(".", "--matrix")["matrix"]
    assert [bool(row["targets"]["apple"]) for row in rows] == [True] * 4


def test_a_comment_hides_only_its_own_place(kcheck):
    write(kcheck.folder, PROJECT | {"a.cl": opted_in("a", " // kcheck: ignore[unsupported-64bit]")})
    assert noted_files(kcheck.json(".")) == ["b.cl", "b.cl", "c.comp"]  # b1, b2 and main


def test_a_baseline_holds_every_place_of_the_note(kcheck):
    write(kcheck.folder, PROJECT)
    kcheck(".", "--write-baseline", "known.json")
    assert kcheck.json("b.cl", "--baseline", "known.json")["findings"] == []
    write(kcheck.folder, {"d.cl": opted_in("d")})
    assert noted_files(kcheck.json(".", "--baseline", "known.json")) == ["d.cl"]


def test_a_long_double_is_no_literal_to_demote(kcheck):
    write(kcheck.folder, {"k.cl": kernel("v[i] *= 0.1L;")})
    [finding] = kcheck.json("k.cl", "--target", "apple")["findings"]
    assert (finding["severity"], "'0.1L'" in finding["message"]) == ("error", True)
    assert "edits" not in finding
