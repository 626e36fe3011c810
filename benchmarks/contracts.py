"""Prints how many kernels `kcheck contract` proves safe, and its time beside Clang's.

usage: python3 -m benchmarks.contracts [FOLDER...]

It takes corpus/correct and the production projects, and then each folder, which is checked whole
under its own .kcheck.yaml.
"""
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.production.projects import PROJECTS, Source, compile_with_clang, fetch, sources
from tests.support.paths import CORPUS, THIRD_PARTY
from tests.support.report import Json, Report, ask, tool_options
from tests.support.table import print_table

CHECKS = ("data-race", "barrier-divergence", "out-of-bounds")
PATIENCE = 1200


def row(name: str, kernels: list[Json], ratio: str = "") -> list[object]:
    shares = [sum(check in kernel["proved"] for kernel in kernels) / len(kernels)
              for check in CHECKS]
    clauses = sum(len(kernel["needs"]) for kernel in kernels) / len(kernels)
    return [name, len(kernels), *(f"{share:.1%}" for share in shares), f"{clauses:.1f}", ratio]


def beside_clang(kcheck: Path, source: Source) -> tuple[Report, float] | None:
    clang = compile_with_clang(source, optimise=True)
    if clang.status != 0:
        return None
    return ask(kcheck, ["contract", *source.flags, source.name], THIRD_PARTY, PATIENCE), \
        clang.seconds


def main() -> int:
    parser = tool_options(__doc__)
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    fetch()

    def kernels_in(folder: Path) -> list[Json]:
        return ask(options.kcheck, ["contract", "."], folder, PATIENCE).kernels

    rows = [row("corpus/correct", kernels_in(CORPUS / "correct"))]
    production: list[Json] = []
    with ThreadPoolExecutor(options.jobs) as pool:
        for project in PROJECTS:
            timed = list(filter(None, pool.map(
                lambda source: beside_clang(options.kcheck, source), sources(project))))
            kernels = [kernel for report, _ in timed for kernel in report.kernels]
            ratio = sum(report.outcome.seconds for report, _ in timed) / \
                sum(seconds for _, seconds in timed)
            rows.append(row(project.name, kernels, f"{ratio:.1f}"))
            production += kernels
    rows.append(row("All production", production))
    others = [kernels_in(folder) for folder in options.folders]
    rows += [row(folder.name, kernels) for folder, kernels in zip(options.folders, others)]
    if others:
        rows.append(row("All folders", [kernel for kernels in others for kernel in kernels]))
    print_table(["Set", "Kernels", "No race", "No divergence", "No overrun", "Clauses",
                 "Times Clang's"], rows)
    return 0


if __name__ == "__main__":
    sys.exit(main())
