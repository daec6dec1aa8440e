"""One thread against two, and two while another process holds one of the two cores."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace

from benchmarks.bench import Bench, Failed
from benchmarks.results import Result, Results, cell, table, time_ratio

JOBS = {"diarize": ("diarize",), "transcribe base": ("transcribe", "--model", "base")}
CALLS = {"diarize": (), "transcribe base": ("CAR0001",)}  # Empty means all.
THREADS = {"one": 1, "two": 2, "held": 2}
# It ends by itself if the benchmark is killed.
SPIN = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: sum(range(100_000))"


def measure(bench: Bench) -> Iterator[Result]:
    bench = replace(bench, threads=2)
    if len(bench.cores) < 2:
        raise Failed("this section needs two cores")
    for system in bench.chosen("systems", JOBS):
        if not (wavs := bench.wavs(bench.files("calls", CALLS[system]))):
            continue
        job = *JOBS[system], "--embedder", bench.campplus
        bench.warm_up(bench.sat(*job))
        for case in bench.chosen("cases", THREADS):
            command = bench.sat(*job, threads=THREADS[case])
            with _holding(bench.cores[0]) if case == "held" else nullcontext():
                result = bench.process(("threads", system, case), command, wavs)
            yield result


@contextmanager
def _holding(core: int) -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", SPIN]) as rival:
        try:
            os.sched_setaffinity(rival.pid, [core])
            yield
        finally:
            rival.kill()


def report(results: Results) -> str:
    header = "Job", "1 thread, s", "2 threads, s", "One core held, s", "Speed-up", "Slow-down, held"
    rows = []
    for system in dict.fromkeys(system for system, _ in results):
        one, two, held = runs = [results.get((system, case)) for case in THREADS]
        walls = (cell(run and run.wall, "{:.1f}") for run in runs)
        ratios = (cell(time_ratio(run, two), "{:.2f}×") for run in (one, held))
        rows.append((system, *walls, *ratios))
    return table(header, rows)
