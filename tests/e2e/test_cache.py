"""Cached results: used while they hold, and never otherwise."""
import os

import pytest
from recording import write

KERNEL = """\
#include "size.h"
kernel void k(global int *out) {
    int table[4] = {0};
    out[get_global_id(0)] = table[LAST];
}
"""
SHADER = """\
#version 450
#include "size.h"
layout(binding = 0) buffer Out { int result[]; };
void main() {
    int table[4] = int[4](0, 0, 0, 0);
    int last = LAST;
    result[gl_GlobalInvocationID.x] = table[last];
}
"""


@pytest.fixture
def cached(kcheck):
    write(kcheck, {"k.cl": KERNEL, "k.comp": SHADER, "second/size.h": "#define LAST 3\n"})
    environment = os.environ | {"KCHECK_CACHE": str(kcheck.folder / "cache")}
    return lambda *words: kcheck("-Ifirst", "-Isecond", *words, env=environment)


def entries(kcheck):
    return {path: path.stat().st_mtime_ns for path in kcheck.folder.glob("cache/*/*")}


def test_an_unchanged_file_is_not_checked_again(kcheck, cached):
    assert cached("k.cl", "--no-cache").returncode == 0 and not entries(kcheck)
    first, kept = cached("k.cl", "--format", "json"), entries(kcheck)
    os.utime(kcheck.folder / "k.cl")
    assert cached("k.cl", "--format", "json").stdout == first.stdout
    assert len(kept) == 1 and entries(kcheck) == kept and "consulted" not in first.stdout


@pytest.mark.parametrize("name", ["k.cl", "k.comp"])
@pytest.mark.parametrize("changed", ["second/size.h", "first/size.h", "size.h", "the file"])
def test_a_changed_or_new_file_is_seen(kcheck, cached, name, changed):
    assert cached(name).returncode == 0
    old = (kcheck.folder / "second/size.h").stat()
    if changed == "the file":
        write(kcheck, {name: (kcheck.folder / name).read_text().replace("LAST", "4")})
    else:
        write(kcheck, {changed: "#define LAST 4\n"})
        os.utime(kcheck.folder / changed, ns=(old.st_atime_ns, old.st_mtime_ns))
    assert cached(name).returncode == 1


def test_options_and_the_files_that_they_name_count(kcheck, cached):
    write(kcheck, {"g.cl": "kernel void g(global int *at) { int t[4] = {0}; at[1] = t[at[0]]; }"})
    stated = ["g.cl", "--global-size", "1", "--buffer", "at=@at.bin"]
    (kcheck.folder / "at.bin").write_bytes(bytes([3, 0, 0, 0] * 2))
    assert cached(*stated).returncode == 0
    (kcheck.folder / "at.bin").write_bytes(bytes([4, 0, 0, 0] * 2))
    assert cached(*stated).returncode == 1
    assert cached(*stated, "--ignore", "out-of-bounds").returncode == 0


@pytest.mark.parametrize("damage", [
    lambda own, other: own[:len(own) // 2], lambda own, other: b"", lambda own, other: other,
    lambda own, other: own.replace(b'"line":4', b'"line":1'),
])
def test_a_damaged_or_foreign_entry_changes_nothing(kcheck, cached, damage):
    write(kcheck, {"size.h": "#define LAST 4\n"})
    cached("k.comp")
    other, = entries(kcheck)
    first = cached("k.cl")
    own, = set(entries(kcheck)) - {other}
    own.write_bytes(damage(own.read_bytes(), other.read_bytes()))
    assert cached("k.cl").stdout == first.stdout


def test_a_cache_that_cannot_be_written_is_no_error(kcheck, cached):
    write(kcheck, {"cache": "a file"})
    done = cached("k.cl")
    assert (done.returncode, done.stderr) == (0, "")
