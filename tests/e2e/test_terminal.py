"""A kernel's text cannot steer the terminal, and a trace says why it has no source."""
import os
import pty
import subprocess

from tests.e2e.samples import write

PRINTS = 'kernel void k(global int *o) {\n    *o = 1; /* \x1b[2J \u202e */\n' \
         '    printf("\\033[31m\\tred\\n");\n}\n'
ONE = ["--global-size", "1"]


def test_a_trace_has_no_control_characters(kcheck, tmp_path):
    write(tmp_path, {"k\x1b.cl": PRINTS})
    shown = kcheck("run", "k\x1b.cl", *ONE, "--trace", 0).stdout
    assert "k\\x1b.cl:2: *o = 1; /* \ufffd[2J \ufffd */\n" in shown and "\x1b" not in shown


def test_printf_is_exact_in_a_pipe_and_spelled_out_on_a_terminal(kcheck, tmp_path):
    write(tmp_path, {"k.cl": PRINTS})
    assert kcheck("run", "k.cl", *ONE).stdout.startswith("\x1b[31m\tred\n")
    screen, terminal = pty.openpty()
    kcheck("run", "k.cl", *ONE, capture_output=False, stdout=terminal)
    shown = os.read(screen, 4096)
    os.close(terminal)
    os.close(screen)
    assert shown.startswith(b"\\x1b[31m\tred")


def test_a_module_without_lines_is_traced_without_source(kcheck, tmp_path):
    write(tmp_path, {"s.comp": "#version 450\nlayout(binding = 0) buffer B { int o[]; };\n"
                               "void main() { o[0] = 7; }\n"})
    subprocess.run(["glslangValidator", "-V", "s.comp", "-o", "s.spv"], cwd=tmp_path, check=True)
    lines = kcheck("run", "s.spv", *ONE, "--trace", 0).stdout.splitlines()
    assert "no line information" in lines[0] and lines[1] == "    o[0] = 7"
    trace = kcheck.json("run", "s.spv", *ONE, "--trace", 0)["run"]["trace"]
    assert "no line information" in trace["remark"] and trace["lines"][0]["values"] == ["o[0] = 7"]
