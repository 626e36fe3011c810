"""Oclgrind's .sim files, with oclgrind-kernel itself as the reference."""
import shutil
import subprocess

import pytest

HAS_OCLGRIND = shutil.which("oclgrind-kernel")
KERNEL = """#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef struct { int a; float b; } Pair;
kernel void k(global int *i, global float *f, global char *c, constant double *d, global int *none,
              local int *scratch, float4 v, global ulong *u, Pair pair, global short2 *s) {
    int id = get_global_id(0);
    scratch[id] = i[id];
    barrier(CLK_LOCAL_MEM_FENCE);
    i[id] = scratch[1 - id] - pair.a + (none == 0);
    f[id] *= id ? v.y : INFINITY;
    u[id] += (ulong)d[id] + c[id];
    s[id] = (short2)(-1, id);
    if (id == 0)
        printf("%d dimensions\\n", (int)get_work_dim());
}
"""
SIM = """# A comment.
k.cl
k
2 1 1   # global
2 1 1

<size=8 fill=12 dump{hex}>
<size=20 range=5:-0.25:4 dump{hex}>
<size=2 dump{hex}> 10
  -1
<size=16 dump> 0.1 1234567.5
<null>
<size=8>
<size=16> 1 2.5e10 3 4
<size=16 dump{hex}> 1000 010
<size=8 int> 70 0
<size=8 noinit dump{hex}>
"""


@pytest.fixture(autouse=True)
def program(tmp_path):
    (tmp_path / "k.cl").write_text(KERNEL)


@pytest.mark.parametrize("hex_word", ["", " hex"])
@pytest.mark.skipif(not HAS_OCLGRIND, reason="Debian 13 has no Oclgrind")
def test_output_is_oclgrinds(kcheck, tmp_path, hex_word):
    (tmp_path / "k.sim").write_text(SIM.format(hex=hex_word))
    reference = subprocess.check_output(["oclgrind-kernel", "k.sim"], cwd=tmp_path, text=True)
    done = kcheck("run", "k.sim")
    assert "Argument 's': 8 bytes" in reference
    assert (done.returncode, done.stdout) == (0, reference)


def test_windows_text_another_folder_and_an_option_that_wins(kcheck, tmp_path):
    (tmp_path / "k.sim").write_text("\ufeff" + SIM.format(hex=""), newline="\r\n")
    (tmp_path / "elsewhere").mkdir()
    done = kcheck("run", "../k.sim", "--arg", "pair.a=3", cwd=tmp_path / "elsewhere")
    assert "  i[1] = 10\n" in done.stdout


def test_a_finding_replays(kcheck, tmp_path):
    (tmp_path / "k.sim").write_text(SIM.format(hex="").replace("size=8 noinit", "size=4 noinit"))
    finding, = kcheck.json("run", "k.sim", "--select", "out-of-bounds")["findings"]
    again = kcheck.json(*finding["witness"]["replay"])["findings"]
    assert ("out-of-bounds", 11) in [(found["check"], found["line"]) for found in again]


def write_two_buffers(folder, body, first, second):
    (folder / "two.cl").write_text(
        "typedef struct { int x[40]; } Row;\n"
        "kernel void two(global int *a, global int *b) {\n"
        "    local int tile[2];\n"
        "    int i = get_global_id(0);\n"
        f"    {body}\n"
        "}\n")
    (folder / "two.sim").write_text(
        f"two.cl two 2 1 1 2 1 1\n<size=320 {first}>\n<size=320 {second}>\n")


ROW_COPY = "((global Row *)b)[i] = ((global Row *)a)[i];"
FETCH = "event_t e = async_work_group_copy(tile, a, 2, 0); wait_group_events(1, &e);"
READ_ONLY = ("out-of-bounds", "writes 'b', which the host made read-only")
WRITE_ONLY = ("out-of-bounds", "reads 'a', which the host made write-only")
UNSET = ("uninitialized", "an uninitialised value from 'a'")


@pytest.mark.parametrize("body, first, second, expected", [
    ("b[i] = a[i];", "fill=1 ro", "noinit wo", None),
    ("b[i] = a[i];", "fill=1", "fill=0 ro", READ_ONLY),
    ("b[i] = a[i];", "fill=1 wo", "fill=0", WRITE_ONLY),
    ("b[i] = a[i];", "noinit", "fill=0", UNSET),
    ("if (a[i]) b[i] = 1;", "fill=0", "fill=0 ro", None),
    ("if (a[i]) b[i] = 1;", "noinit", "fill=0", UNSET),
    ("a[i] = i; b[i] = a[i];", "noinit", "fill=0", None),
    ("a[i] = i; b[i] = a[i + 2];", "noinit", "fill=0", UNSET),
    ("atomic_inc(b);", "fill=0", "fill=0 ro", READ_ONLY),
    ("atomic_inc(a);", "fill=0 wo", "fill=0", WRITE_ONLY),
    ("atomic_inc(a);", "noinit", "fill=0", UNSET),
    (ROW_COPY, "fill=1 ro", "noinit wo", None),
    (ROW_COPY, "fill=1", "fill=0 ro", READ_ONLY),
    (ROW_COPY, "noinit", "fill=0", UNSET),
    (FETCH, "fill=1 wo", "fill=0", WRITE_ONLY),
    (FETCH + " b[i] = tile[i];", "noinit", "fill=0", UNSET),
])
def test_buffers_are_held_to_their_words(kcheck, tmp_path, body, first, second, expected):
    write_two_buffers(tmp_path, body, first, second)
    if HAS_OCLGRIND:
        reference = subprocess.run(["oclgrind-kernel", "--uninitialized", "two.sim"], cwd=tmp_path,
                                   capture_output=True, text=True, check=True)
        assert bool(reference.stderr) == bool(expected)
    findings = kcheck.json("run", "two.sim")["findings"]
    assert len(findings) == bool(expected)
    for found in findings:
        assert (found["check"], found["severity"], found["line"]) == (expected[0], "warning", 5)
        assert expected[1] in found["message"]
        again, = kcheck.json(*found["witness"]["replay"])["findings"]
        assert again["message"] == found["message"]


def test_an_option_fills_an_unset_buffer(kcheck, tmp_path):
    write_two_buffers(tmp_path, "b[i] = a[i];", "noinit", "fill=0 dump")
    done = kcheck("run", "two.sim", "--buffer", "a=80:7")
    assert done.returncode == 0
    assert "  b[1] = 7\n" in done.stdout


@pytest.mark.parametrize("old, new, cause", [
    ("fill=12", "fill=12 ro wo", "k.sim:7: 'ro' and 'wo' exclude each other"),
    ("fill=12", "fill=12 noinit", "k.sim:7: 'noinit' goes with no fill or range"),
    ("<size=16> 1", "<size=16 ro> 1", "'ro' and 'wo' are for buffers"),
    ("2 1 1   #", "2 0 1   #", "k.sim:4: the global size"),
    ("<null>", "<null", "k.sim:12: the argument's header lacks its '>'"),
    ("<null>", "<nil>", "unknown word 'nil'"),
    ("<null>", "", "gives 9 arguments, but 'k' takes 10"),
    (" 70 0", " 70", "k.sim:16: argument 'pair': expected 2 values"),
    ("5:-0.25:4", "5:0:4", "the range does not give"),
    ("fill=12", "fill=twelve", "'twelve' is not a value of type 'int'"),
    ("k.cl", "absent.cl", "absent.cl"),
])
def test_faults_are_named_with_their_line(kcheck, tmp_path, old, new, cause):
    (tmp_path / "k.sim").write_text(SIM.format(hex="").replace(old, new))
    done = kcheck("run", "k.sim")
    assert done.returncode == 2
    assert cause in done.stderr
