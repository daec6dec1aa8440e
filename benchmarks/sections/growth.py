"""Time and memory on 30 minutes and on 5 hours, made of one call again and again."""

from collections.abc import Iterator

from benchmarks.bench import Bench
from benchmarks.results import Result, Results, cell, table
from benchmarks.sounds import seconds, write_wav

REPEATS = {"short": 3, "long": 30}
CALL_SECONDS = 600


def measure(bench: Bench) -> Iterator[Result]:
    jobs = {
        "diarize builtin": ("diarize", "--embedder", "builtin"),
        "diarize campplus": ("diarize", "--embedder", bench.campplus),
        "transcribe auto": ("transcribe", "--model", "auto", "--embedder", bench.campplus),
    }
    source = max(bench.files("calls"), key=seconds, default=None)
    if source is None:
        return
    for system in bench.chosen("systems", jobs):
        command = bench.sat(*jobs[system])
        bench.warm_up(command)
        for case in bench.chosen("cases", REPEATS):
            wav = bench.work / "wav" / f"{source.stem}-{case}.wav"
            write_wav(source, wav, bench.clip or CALL_SECONDS, REPEATS[case])
            yield bench.process(("growth", system, case), command, [wav])


def report(results: Results) -> str:
    rows = []
    for run in results.values():
        short = results.get((run.system, "short"))
        growth = cell(short and run.wall / short.wall, "{:.1f}×")
        figures = f"{run.audio / 60:.0f}", f"{run.wall:.0f}", growth, f"{run.megabytes:.0f}"
        rows.append((run.system, *figures))
    return table(["Job", "Audio, min", "Wall s", "Time ÷ short one's", "Peak MB"], rows)
