"""Times the check of a folder with an empty cache, and again with nothing changed."""
import os
import subprocess
import tempfile
import time
from pathlib import Path

from tests.support.report import tool_options
from tests.support.table import print_table


def timed_check(kcheck: Path, folder: Path, cache: str) -> tuple[float, bytes]:
    start = time.perf_counter()
    done = subprocess.run([kcheck, "."], cwd=folder, capture_output=True, check=False,
                          env=os.environ | {"KCHECK_CACHE": cache})
    return time.perf_counter() - start, done.stdout


def main() -> None:
    parser = tool_options(__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    options = parser.parse_args()
    rows = []
    for folder in options.folders:
        with tempfile.TemporaryDirectory() as cache:
            (cold, first), (warm, second) = (timed_check(options.kcheck, folder, cache)
                                             for _ in range(2))
        if first != second:
            raise SystemExit(f"the cache changed the report on {folder}")
        rows.append([folder.name, f"{cold:.2f}", f"{warm:.3f}", f"{warm / cold:.1%}"])
    print_table(["Project", "First, s", "Unchanged, s", "Share"], rows)


if __name__ == "__main__":
    main()
