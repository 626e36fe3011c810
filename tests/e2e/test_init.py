"""The first minute in a stranger's project: what is missing, `kcheck init`, and silence."""
import json

import pytest
from recording import write

PROJECT = {
    "kernels/types.cl": "typedef float real;\n",
    "kernels/maths.cl": "real twice(real x) { return 2 * x; }\n",
    "kernels/one [1].cl": "kernel void one(global real *p) { p[get_global_id(0)] = twice(1); }\n",
    "kernels/two.cl": """\
        #include "lib/tile.h"
        #ifdef WITH_TWO
        kernel void two(global real *p) { p[get_global_id(0)] = TILE + RADIUS + WIDTH + DEPTH; }
        #endif
        """,
    "kernels/stuck.cl": "kernel void stuck(global int *p) { p[0] = nowhere(1); }\n",
    "shaders/three.comp": """\
        #version 450
        layout(local_size_x = 8) in;
        layout(binding = 0) buffer Data { ELEMENT data[]; };
        layout(binding = 1) buffer More { OTHER more[]; };
        void main() { data[gl_GlobalInvocationID.x] = ELEMENT(1); }
        """,
    "shaders/whole.comp": "#version 450\n#define ELEMENT int\nvoid main() {}\n",
    "host/build.py": 'build("three.comp", {"OTHER": "uvec2"})\n',
    "third party/lib/tile.h": "#define TILE 16\n",
    "host/sizes.h": "#include <stddef.h>\n#ifdef BIG\n#define SPAN BIG\n"
                    "#else\n#define SPAN 3\n#endif\n",
    "host/main.c": 'void f(char *s, int d) { sprintf(s, "-DRADIUS=%d", SPAN);\n'
                   'sprintf(s, "-D DEPTH=%d", d); }\n',
    "build/compile_commands.json": json.dumps(
        [{"file": "main.c", "command": "cc -DWIDTH=640 main.c"}]),
    ".gitignore": "build/\n",
}


def test_errors_are_summed_up_by_what_is_missing(kcheck):
    write(kcheck, PROJECT | {"kernels/4.cl": "kernel void k(global real *a, global real *b) {}"})
    done = kcheck(".")
    assert done.returncode == 1
    assert "'real' in 3 files: defined in kernels/types.cl:1" in done.stdout
    assert "'lib/tile.h' in 1 file: found with -I third party" in done.stdout
    assert "'nowhere' in 1 file: not found in this tree" in done.stdout
    assert "unknown type name 'ELEMENT'" in done.stdout
    assert done.stdout.count("unknown type name 'real'") == 1
    assert kcheck(".", "--format", "gcc").stdout.count("unknown type name 'real'") > 3


def test_init_drafts_what_the_files_need(kcheck):
    write(kcheck, {f"project/{name}": text for name, text in PROJECT.items()})
    done = kcheck("init", "project")
    assert done.returncode == 0 and "4 of 5 files compile" in done.stdout
    draft = (kcheck.folder / "project/.kcheck.yaml").read_text()
    for line in ['"RADIUS=3"  # as in host/main.c:1',
                 '"WIDTH=640"  # as in build/compile_commands.json',
                 '"DEPTH=64"  # GUESS: the host works it out in host/main.c:2',
                 '"WITH_TWO"  # GUESS',
                 '"ELEMENT=float"  # GUESS', '"OTHER=uvec2"  # as in host/build.py:1',
                 "#   kernels/stuck.cl: line 1"]:
        assert line in draft
    files = kcheck.json("project")["files"]
    assert {file["path"]: [kernel["name"] for kernel in file["kernels"]] for file in files} == {
        "project/kernels/one [1].cl": ["one"], "project/kernels/two.cl": ["two"],
        "project/kernels/stuck.cl": [], "project/shaders/three.comp": ["main"],
        "project/shaders/whole.comp": ["main"]}


def test_init_overwrites_nothing(kcheck):
    assert "no kernel file" in kcheck("init").stderr
    write(kcheck, {".kcheck.yaml": "# mine\n", "k.cl": "kernel void k() {}"})
    done = kcheck("init")
    assert done.returncode == 2 and "there already" in done.stderr
    assert (kcheck.folder / ".kcheck.yaml").read_text() == "# mine\n"


@pytest.mark.parametrize("files, words", [
    ({"notes.txt": ""}, "No file to check was found"),
    ({"k.cl": "int f(void) { return 1; }"}, "No kernel was found"),
    ({"k.cl": "\n#ifdef FAST\nkernel void k() {}\n#endif\n"}, "`#ifdef FAST` at line 2"),
])
def test_silence_is_explained(kcheck, files, words):
    write(kcheck, files)
    done = kcheck(".")
    assert done.returncode == 0 and words in done.stdout
    assert kcheck(".", "--min-coverage", "0").returncode == 2


def test_low_coverage_is_named_and_can_fail_the_check(kcheck):
    write(kcheck, {"k.cl": """kernel void k(global int *p, int n) {
        if (n == 0) return;
        for (int i = 0; i < n; i++) if (p[i]) p[get_global_id(0) + n] = 1; }"""})
    stated = ["k.cl", "--arg", "n=0"]
    done = kcheck(*stated)
    assert done.returncode == 0 and "% of kernel 'k'" in done.stdout
    assert kcheck(*stated, "--min-coverage", "50").returncode == 2
    assert kcheck(*stated, "--min-coverage", "10").returncode == 0
    assert "from 0 to 100" in kcheck(*stated, "--min-coverage", "101").stderr
