"""How right each recogniser's words are, speakers included, on the sets as they are stored."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from benchmarks.bench import Bench
from benchmarks.results import Result, Results, percent, table
from benchmarks.sounds import score_words

MODELS = ("parakeet", "careful", "turbo")
SETS = {"calls": "wer", "meetings": "cpwer", "overlap": "cpwer"}
UNKNOWN_TO_PARAKEET = "yue"


def measure(bench: Bench) -> Iterator[Result]:
    cases = {name: bench.files(name) for name in SETS}
    by_language = groupby(bench.files("languages"), lambda file: file.stem.split("_")[0])
    cases |= {code: list(files) for code, files in by_language}
    for model in bench.chosen("systems", MODELS):
        for case in bench.chosen("cases", cases):
            skipped = (model, case) == ("parakeet", UNKNOWN_TO_PARAKEET)
            skipped |= model == "careful" and case not in SETS  # There it is turbo.
            if cases[case] and not skipped:
                command = bench.sat("transcribe", "--model", model, "--embedder", bench.campplus)
                result = bench.process(names := ("words", model, case), command, cases[case])
                yield replace(result, scores=score_words(cases[case], bench.outputs(*names)))


def report(results: Results) -> str:
    columns = [(case, SETS.get(case, "wer")) for case in dict.fromkeys(c for _, c in results)]
    columns += [(case, name) for name in ("wder", "short_turn_wder") for case in SETS]
    rows = [
        (f"{case} {name}", *(percent(results.get((model, case)), name) for model in MODELS))
        for case, name in columns
    ]
    return table(["", *MODELS], rows)
