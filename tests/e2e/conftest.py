"""Fixtures for the end-to-end tests. KCHECK names the binary; the default is build/kcheck."""
import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
os.environ["KCHECK"] = str(Path(os.environ.get("KCHECK", ROOT / "build" / "kcheck")).resolve())
os.environ["KCHECK_CACHE"] = ""


class Kcheck:
    """Calls the binary in a test's own folder."""

    def __init__(self, folder):
        self.path = os.environ["KCHECK"]
        self.folder = folder

    def __call__(self, *arguments, **options):
        """Returns the finished process. `options` go to subprocess.run."""
        defaults = {"cwd": self.folder, "capture_output": True, "text": True, "timeout": 120}
        return subprocess.run([self.path, *map(str, arguments)], **defaults | options)

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--format", "json", **options).stdout)


@pytest.fixture
def kcheck(tmp_path):
    return Kcheck(tmp_path)
