"""Which files of a Git repository are checked."""
import os
import subprocess

import pytest
from tests.e2e.samples import CLEAN, paths, places, write

HEADER = "float twice(real x) { return 2 * x; }\n"
USER = 'typedef float real;\n#include "lib/util.cl"\n' + CLEAN


@pytest.fixture
def git(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "settings"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)

    def call(*arguments):
        subprocess.run(["git", "-c", "user.name=A", "-c", "user.email=a@example.org", *arguments],
                       cwd=tmp_path, check=True, capture_output=True)
    call("init")
    return call


def test_tracked_files_are_never_ignored(kcheck, tmp_path, git):
    write(tmp_path, dict.fromkeys(["gen.cl", "gen2.cl", "build/a/k.cl", "build/a/new.cl",
                                   "build/b/k.cl", "sub/gen.cl"], ""))
    write(tmp_path, {".gitignore": "build/\ngen*\n", "build/a/.gitignore": "!new.cl\n"})
    git("-C", "sub", "init")
    git("-C", "sub", "add", "gen.cl")
    git("-C", "sub", "commit", "-m", "Start")
    git("add", "-f", "gen.cl", "build/a/k.cl", "sub")
    assert paths(kcheck.json(".")) == ["build/a/k.cl", "gen.cl", "sub/gen.cl"]


def test_personal_patterns_count_and_yield_to_the_projects(kcheck, tmp_path, git):
    write(tmp_path, {"a.cl": "", "b.cl": "", "c.cl": "", "settings/git/ignore": "a.cl\n",
                     "mine": "b.cl\nc.cl\n", ".gitignore": "!c.cl\n"})
    assert paths(kcheck.json(".")) == ["b.cl", "c.cl"]
    git("config", "core.excludesFile", tmp_path / "mine")
    assert paths(kcheck.json(".")) == ["a.cl", "c.cl"]


def test_gitignore_holds_without_git(kcheck, tmp_path, git):
    write(tmp_path, {"a.cl": "", "b.cl": "", ".gitignore": "a.cl\n"})
    assert paths(kcheck.json(".", env=os.environ | {"PATH": str(tmp_path / "none")})) == ["b.cl"]


def test_no_program_of_the_repository_runs(kcheck, tmp_path, git):
    write(tmp_path, {"k.cl": "", ".gitignore": "*.cl\n"})
    git("add", "-f", "k.cl")
    git("config", "core.fsmonitor", "touch ran #")
    assert paths(kcheck.json(".")) == ["k.cl"]
    assert not (tmp_path / "ran").exists()
    git("ls-files")
    assert (tmp_path / "ran").exists()


def test_a_header_named_cl_may_be_given_alone(kcheck, tmp_path, git):
    write(tmp_path, {"lib/util.cl": HEADER, "lib/stray.cl": HEADER, "k.cl": USER})
    done = kcheck("lib/util.cl")
    assert done.returncode == 0 and "1 header" in done.stdout
    assert kcheck.json("lib")["passed_over"]["headers"] == 1
    assert places(kcheck.json("lib")) == [("lib/stray.cl", 1, "compile-error")]


def test_an_included_kernel_keeps_its_compile_errors(kcheck, tmp_path, git):
    write(tmp_path, {"lib/util.cl": "kernel void k(global real *x) {}\n", "k.cl": USER})
    assert places(kcheck.json("lib/util.cl")) == [("lib/util.cl", 1, "compile-error")]
