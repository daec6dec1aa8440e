"""How long `sat --help` takes."""

from collections.abc import Iterator
from statistics import median

from benchmarks.bench import SAT, Bench
from benchmarks.results import Result, Results, table

RUNS = 11


def measure(bench: Bench) -> Iterator[Result]:
    for case in bench.chosen("cases", ["--help", "transcribe --help"]):
        costs = [bench.time([SAT, *case.split()]) for _ in range(RUNS)]
        middle = [median(cost[key] for cost in costs) for key in ("wall", "cpu", "megabytes")]
        yield Result("sat", case, [], 0, *middle)


def report(results: Results) -> str:
    rows = [(f"`sat {run.case}`", f"{run.wall:.3f}") for run in results.values()]
    return table(["Command", f"Wall s, median of {RUNS}"], rows)
