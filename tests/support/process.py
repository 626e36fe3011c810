"""Runs a program and measures what it and its children used."""
import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

TIMED_OUT = 124  # the exit status of timeout(1)


@dataclass(frozen=True)
class Outcome:
    status: int
    output: str
    errors: str
    seconds: float  # of CPU time
    peak_megabytes: float


def measure(command: Sequence[str | Path], folder: Path, limit: int = 120) -> Outcome:
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        child = subprocess.Popen(["timeout", str(limit), *command], cwd=folder,
                                 env=os.environ | {"KCHECK_CACHE": ""},
                                 stdin=subprocess.DEVNULL, stdout=output, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        return Outcome(child.returncode, output.read().decode(errors="replace"),
                       errors.read().decode(errors="replace"),
                       usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
