"""Checks each build in a table of name, file and macros, and counts what came of them."""
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.report import NoReport, ask, tool_options
from tests.support.table import print_table


def outcome(kcheck: Path, folder: Path, row: str) -> str:
    _, name, *macros = row.split("\t")
    arguments = ["--no-config", "--api", "vulkan", str(next(folder.rglob(name))),
                 *(f"-D{macro}" for macro in macros if macro)]
    try:
        kernels = ask(kcheck, arguments, folder).kernels
    except NoReport:
        return "failed"
    if not kernels:
        return "did not compile"
    return "checked and run" if kernels[0]["ran"] else "checked without a run"


def main() -> None:
    parser = tool_options(__doc__)
    parser.add_argument("table", type=lambda text: Path(text).resolve())
    options = parser.parse_args()
    with ThreadPoolExecutor(options.jobs) as pool:
        counts = Counter(pool.map(lambda row: outcome(options.kcheck, options.table.parent, row),
                                  options.table.read_text().splitlines()))
    print_table(["Outcome", "Builds"], [[name, str(count)] for name, count in counts.most_common()])


if __name__ == "__main__":
    main()
