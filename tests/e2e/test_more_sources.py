"""HLSL, outside compilers, and kernels in the string literals of hosts."""
import subprocess

import pytest
from recording import faults, write

HLSL = """\
cbuffer Job : register(b0) { uint count; float gain; };
StructuredBuffer<float> source : register(t0);
RWStructuredBuffer<float> result : register(u0);
groupshared float tile[64];

[numthreads(64, 1, 1)]
void Reverse(uint3 id : SV_DispatchThreadID, uint me : SV_GroupIndex) {
    tile[me] = source[id.x] * gain;
    GroupMemoryBarrierWithGroupSync();
    result[id.x] = tile[63 - me];
}

[numthreads(64, 1, 1)]
void Clear(uint3 id : SV_DispatchThreadID) {
    if (id.x < count)
        result[id.x] = 0;
}
"""
GLSL = """\
#version 450
#include "last.h"
layout(local_size_x = 8) in;
layout(binding = 0) buffer Out { float result[]; };
shared float tile[8];
void main() {
    tile[gl_LocalInvocationID.x] = 1;
    barrier();
    result[gl_GlobalInvocationID.x] = tile[LAST - gl_LocalInvocationID.x];
}
"""


@pytest.mark.parametrize("name", ["s.hlsl", "s.comp"])
def test_hlsl_is_checked_at_its_lines(kcheck, name):
    write(kcheck, {name: HLSL})
    assert faults(kcheck, ".") == []
    write(kcheck, {name: HLSL.replace("63 - me", "64 - me")})
    assert faults(kcheck, ".") == [("out-of-bounds", name, 10)]
    write(kcheck, {name: HLSL.replace("GroupMemoryBarrierWithGroupSync();", "")})
    assert [check for check, _, _ in faults(kcheck, ".")] == ["data-race"]
    write(kcheck, {name: HLSL.replace("* gain", "* GAIN")})
    error, *_ = kcheck.json(name)["findings"]
    assert (error["line"], error["missing_name"]) == (8, "GAIN")


def test_each_hlsl_entry_point_has_its_lines_and_its_headers(kcheck):
    entries = "".join(f"[numthreads(8, 1, 1)] void K{i}(uint3 id : SV_DispatchThreadID) {{\n"
                      f"    {body}; }}\n" for i, body in enumerate(
                          ["cells[id.x] = 1", "cells[id.x / 2] = id.x", "share(id.x)"]))
    write(kcheck, {"cells.hlsli": "RWStructuredBuffer<uint> cells;\n"
                                  "void share(uint i) { cells[0] = i; }\n",
                   "s.hlsl": '#include "cells.hlsli"\n' + entries})
    assert faults(kcheck, "s.hlsl") == [("data-race", "cells.hlsli", 2), ("data-race", "s.hlsl", 5)]


def test_hlsl_runs(kcheck):
    write(kcheck, {"s.hlsl": HLSL, "pixel.hlsl": "float4 main() : SV_Target { return 1; }"})
    done = kcheck("run", "s.hlsl", "--kernel", "Reverse", "--global-size", "64", "--arg", "gain=2",
                  "--buffer", "source=64:ramp")
    assert "result[1] = 124" in done.stdout, done.stdout + done.stderr
    assert "1 shader of another stage" in kcheck(".").stdout


@pytest.mark.parametrize("compiler", [
    "glslc", "glslc -O", "glslangValidator", "glslangValidator -V -g {options} {in} -o {out}"])
def test_an_outside_compiler_builds_the_module(kcheck, compiler):
    write(kcheck, {"a b.comp": GLSL, "inc/last.h": "#define LAST END\n"})
    words = ["a b.comp", "--compiler", compiler, "-Iinc"]
    if compiler.startswith("glslang"):
        write(kcheck, {"a b.comp": GLSL.replace('#include "last.h"', "#define LAST END")})
    assert faults(kcheck, *words, "-DEND=7") == []
    assert faults(kcheck, *words, "-DEND=8") == [("out-of-bounds", "a b.comp", 9)]
    replay = kcheck.json(*words, "-DEND=8")["findings"][0]["witness"]["replay"]
    assert kcheck(*replay).returncode == 1
    error, *_ = kcheck.json(*words)["findings"]
    assert (error["check"], error["line"], error["missing_name"]) == ("compile-error", 9, "END")


def test_only_the_command_line_names_a_compiler(kcheck):
    write(kcheck, {"s.comp": GLSL, ".kcheck.yaml": "compiler: touch ran {out}\n"})
    assert kcheck("s.comp").returncode == 2 and not (kcheck.folder / "ran").exists()
    for compiler, words in [("cat", "{in} and {out}"), ("true {out}", "wrote no module"),
                            ("glslc-none", "glslc-none")]:
        done = kcheck("s.comp", "--no-config", "--compiler", compiler)
        assert done.returncode == 2 and words in done.stderr


@pytest.mark.parametrize("options, line",
                         [(["-g"], 9), (["-gVS"], 9), ([], 0), (["-g0", "-Os"], 0)])
def test_a_module_gets_its_sources_verdict_whatever_it_keeps(kcheck, options, line):
    for last, found in (("7", []), ("8", [("out-of-bounds", line)])):
        write(kcheck, {"s.comp": GLSL.replace('#include "last.h"', f"#define LAST {last}")})
        subprocess.run(["glslangValidator", "-V", *options, "s.comp", "-o", "s.spv"],
                       cwd=kcheck.folder, check=True, capture_output=True)
        assert [(check, at) for check, _, at in faults(kcheck, "s.spv")] == found


FAULTY = "kernel void k(global int *p) {", "int t[2] = {0}; p[get_global_id(0)] = t[2];", "}"
HOSTS = {
    "joined.c": 'const char *name = "k";\nconst char *source = "%s\\n"\n'
                '    "%s\\n" // here\n    "%s";\n',
    "raw.cpp": '// Kernels.\nauto source = R"cl(%s\n%s\n%s)cl";\n',
    "triple.py": 'import os\nSOURCE = """%s\n    %s\n%s"""\n',
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("name", HOSTS)
def test_a_kernel_in_a_literal_is_reported_at_its_line(kcheck, name, line_end):
    (kcheck.folder / name).write_text(HOSTS[name] % FAULTY, "utf-8-sig", newline=line_end)
    assert faults(kcheck, ".") == [("out-of-bounds", name, 3)]
    assert kcheck(*kcheck.json(name)["findings"][0]["witness"]["replay"]).returncode == 1
    write(kcheck, {name: (HOSTS[name] % FAULTY).replace("= t[2]", "= t[1]")})
    assert faults(kcheck, ".") == []


def test_each_literal_is_a_program_and_a_template_fails_nothing(kcheck):
    write(kcheck, {"plain.py": "print('no kernel here')\n", "host.py": """\
        ONE = "kernel void k(global int *p) { p[get_global_id(0)] = 1; }"
        TWO = "kernel void k(global float *p) { p[get_global_id(0)] = 2; }"
        ANY = "kernel void k(global %s *p) { p[get_global_id(0)] = 3; }"
        SOME = f"kernel void k(global int *p) {{ p[0] = {ONE}; }}"
        """})
    done = kcheck(".")
    assert done.returncode == 0
    assert "string at line 3" in done.stdout and "string at line 4" in done.stdout
    assert [file["path"] for file in kcheck.json(".")["files"]] == ["host.py"]


def test_webgpu_has_its_limits(kcheck):
    write(kcheck, {"s.hlsl": HLSL.replace("(64, 1, 1)]\nvoid Clear", "(512, 1, 1)]\nvoid Clear")})
    assert faults(kcheck, "s.hlsl", "--target", "nvidia") == []
    (check, _, _), = faults(kcheck, "s.hlsl", "--target", "webgpu")
    assert check == "device-limit"


def test_the_version_names_the_compilers(kcheck):
    assert [line.split()[0] for line in kcheck("--version").stdout.splitlines()] == [
        "kcheck", "Clang", "glslang", "SPIRV-Tools"]


def test_an_unknown_extension_gets_the_remedy(kcheck):
    write(kcheck, {"s.comp": "#version 450\n#extension GL_EXT_of_next_year : require\n"
                             "void main() {}\n"})
    assert "lacks the extension" in kcheck("s.comp").stdout
