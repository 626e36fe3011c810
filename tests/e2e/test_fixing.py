"""How --fix and --diff treat the files themselves."""
import os
import resource
import subprocess

import pytest

from tests.e2e.samples import CLEAN, FIXABLE, FIXED, write


@pytest.mark.parametrize("saved", ["a.cl", "a.h"])
def test_a_file_that_is_saved_during_the_check_is_left_alone(kcheck, tmp_path, saved):
    files = {"a.cl": '#include "a.h"\n' + FIXABLE, "a.h": "// empty\n", "b.cl": FIXABLE}
    write(tmp_path, files | {"last": CLEAN})
    os.mkfifo(tmp_path / "z.cl")
    command = [kcheck.path, "-j", "1", "--fix", "--language", "opencl", "a.cl", "b.cl", "z.cl"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          text=True) as process:
        # The pipe opens when its turn comes, so the other files have been checked by then.
        with open(tmp_path / "z.cl", "w") as pipe:
            files[saved] += "// new work\n"
            write(tmp_path, {saved: files[saved]})
            os.replace(tmp_path / "last", tmp_path / "z.cl")
            pipe.write(CLEAN)
        output, errors = process.communicate(timeout=120)
    assert {name: (tmp_path / name).read_text() for name in files} == files | {"b.cl": FIXED}
    assert f"'{saved}' changed while it was being checked" in errors
    assert "(1 fixed, 1 fixable with --fix)" in output


def test_a_hard_link_follows(kcheck, tmp_path):
    write(tmp_path, {"k.cl": FIXABLE})
    os.link(tmp_path / "k.cl", tmp_path / "twin.txt")
    assert kcheck("k.cl", "--fix").returncode == 0
    assert (tmp_path / "twin.txt").read_text() == FIXED
    assert (tmp_path / "twin.txt").samefile(tmp_path / "k.cl")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_the_owner_stays(kcheck, tmp_path):
    write(tmp_path, {"k.cl": FIXABLE})
    os.chown(tmp_path / "k.cl", 1234, 5678)
    assert kcheck("k.cl", "--fix").returncode == 0
    status = (tmp_path / "k.cl").stat()
    assert (status.st_uid, status.st_gid, (tmp_path / "k.cl").read_text()) == (1234, 5678, FIXED)


@pytest.mark.parametrize("limit", [20, len(FIXABLE)])
def test_a_linked_file_that_cannot_grow_is_left_whole(kcheck, tmp_path, limit):
    write(tmp_path, {"k.cl": FIXABLE})
    os.link(tmp_path / "k.cl", tmp_path / "twin.txt")
    done = kcheck("k.cl", "--fix",
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert (done.returncode, (tmp_path / "k.cl").read_text()) == (2, FIXABLE)
    assert "File too large" in done.stderr


@pytest.mark.parametrize("ends", [("\r", "\r", "\r"), ("\r", "\n", "\r\n"), ("\r\r\n", "\r", "")])
def test_any_line_ends_are_fixed_and_kept(kcheck, tmp_path, ends):
    def dress(text):
        return text.replace("{", "{{").replace("}", "}}").replace("\n", "{}").format(*ends).encode()

    write(tmp_path, {"k.cl": dress(FIXABLE)})
    subprocess.run(["git", "apply", "--whitespace=nowarn"], cwd=tmp_path, check=True,
                   input=kcheck("k.cl", "--diff", text=False).stdout)
    assert (tmp_path / "k.cl").read_bytes() == dress(FIXED)
    write(tmp_path, {"k.cl": dress(FIXABLE)})
    assert kcheck("k.cl", "--fix").returncode == 0
    assert (tmp_path / "k.cl").read_bytes() == dress(FIXED)


@pytest.mark.parametrize("tool", [["git", "apply"], ["patch", "-p1"]])
@pytest.mark.parametrize("name", ["a\nb.cl", "a\tb c.cl", 'a"\\b.cl', "caf\udce9.cl", "é ü.cl"])
def test_a_patch_applies_whatever_the_name(kcheck, tmp_path, name, tool):
    if tool[0] == "patch" and "\n" in name:
        pytest.skip("patch 2.8 refuses to write such a name")
    write(tmp_path, {name: FIXABLE})
    subprocess.run(tool, input=kcheck(".", "--diff", text=False).stdout, cwd=tmp_path, check=True)
    assert (tmp_path / name).read_text() == FIXED
