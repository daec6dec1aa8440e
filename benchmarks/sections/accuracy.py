"""sat with each speaker network, without hints, on every data set as it is stored."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace

from benchmarks.bench import Bench
from benchmarks.results import Result, Results, cell, percent, table
from benchmarks.sounds import score

SETS = ("calls", "meetings", "mixed", "simulated")
MODEL = "base"


def measure(bench: Bench) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as state:  # Nothing is timed, so the networks share work.
        for case in bench.chosen("cases", SETS):
            files = bench.files(case)
            heard = bench.wavs(files) if bench.clip else files
            verb = ("transcribe", "--model", MODEL) if case == "calls" else ("diarize",)
            for system in bench.chosen("systems", bench.networks) if files else ():
                names = "accuracy", system, case
                command = bench.sat(*verb, "--embedder", bench.networks[system])
                result = bench.process(names, command, heard, state)
                yield replace(result, scores=score(files, heard, bench.outputs(*names)))


def error_rates(results: Results) -> str:
    header = "System", "calls WDER", *(f"{case} DER" for case in SETS[1:])
    rows = []
    for system in dict.fromkeys(system for system, _ in results):
        calls, *others = (results.get((system, case)) for case in SETS)
        right = calls and f"{calls.scores['counts_right']} of {len(calls.files)}"
        count = others[-1] and others[-1].scores["speaker_count_mae"]
        rates = percent(calls, "wder"), *(percent(each, "full") for each in others)
        rows.append((system, *rates, right or "-", cell(count, "{:.2f}")))
    return table([*header, "calls with the right count", "simulated count MAE"], rows)


def sizes(results: Results) -> str:
    found = (f"{r.case} {len(r.files)} ({r.audio / 60:.0f} min)" for r in results.values())
    return f"Recordings: {', '.join(dict.fromkeys(found))}."


def report(results: Results) -> str:
    return f"{error_rates(results)}\n\n{sizes(results)}"
