"""`sat diarize` beside sherpa-onnx and senko: speed and accuracy from the same runs."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import sat
from benchmarks.bench import Bench, Command
from benchmarks.results import Result, Results, cell, table, time_ratio
from benchmarks.sections import transcription
from benchmarks.sections.accuracy import SETS, error_rates, sizes
from benchmarks.sounds import score
from sat.formats.native import load
from sat.formats.rttm import read_rttm
from sat.models.networks import segmenter_path
from sat.speakers.attribution import attribute_words

# What sherpa-onnx's own copies of the networks say about themselves.
SEGMENTER_FACTS = {
    "sample_rate": 16_000,
    "window_size": 160_000,
    "receptive_field_size": 991,
    "receptive_field_shift": 270,
    "num_speakers": 3,
    "powerset_max_classes": 2,
    "num_classes": 7,
}
EMBEDDER_FACTS = {
    "framework": "3d-speaker",
    "language": "Chinese-English",
    "output_dim": 192,
    "sample_rate": 16_000,
    "normalize_samples": 1,
    "feature_normalize_type": "global-mean",
}


def measure(bench: Bench) -> Iterator[Result]:
    cases = {case: files for case in bench.chosen("cases", SETS) if (files := bench.files(case))}
    for system in (
        bench.chosen("systems", [*bench.networks, "senko", "sherpa-onnx"]) if cases else ()
    ):
        command = _command(bench, system)
        bench.warm_up(command)
        start_up = bench.warm_up(command)
        for case, files in cases.items():
            result = bench.process(("diarization", system, case), command, bench.wavs(files))
            out = bench.outputs("diarization", system, case)
            # senko gives two sets of turns, and is credited with the better.
            variants = sorted(out.glob("*_segments")) or [out]
            scores = [_score(bench, files, folder, case == "calls") for folder in variants]
            best = min(scores, key=lambda each: each.get("full", each.get("wder", 1)))
            yield replace(result, scores=best | {"start_up": start_up})


def _command(bench: Bench, system: str) -> Command:
    if system == "senko":
        return bench.peer(system, "run_senko.py")
    if system == "sherpa-onnx":
        segmenter = _described(segmenter_path(), SEGMENTER_FACTS, bench.cache / "segmenter.onnx")
        embedder = _described(bench.campplus, EMBEDDER_FACTS, bench.cache / "embedder.onnx")
        return bench.peer(system, "run_sherpa.py", segmenter=segmenter, embedder=embedder)
    return bench.sat("diarize", "--embedder", bench.networks[system], format="rttm")


def _described(network: Path, facts: dict, copy: Path) -> Path:
    import onnx

    model = onnx.load(network)
    onnx.helper.set_model_props(model, {key: str(value) for key, value in facts.items()})
    onnx.save(model, copy)
    return copy


def _score(bench: Bench, files: list[Path], folder: Path, by_words: bool) -> dict[str, float]:
    """The calls have no reference times, so every system's turns label the same words."""
    if not by_words:
        return score(files, bench.wavs(files), folder)
    transcripts = []
    for file, path in zip(files, transcription.base_transcripts(bench, files), strict=True):
        turns = read_rttm(folder / f"{file.stem}.rttm").get(file.stem, [])
        words = attribute_words(load(path).words, turns)
        transcripts.append(sat.Transcript(words, id=file.stem))
    return score(files, bench.wavs(files), transcripts)


def pooled(results: Results, system: str, cases: list[str]) -> Result | None:
    """Its runs on these cases as one, with the DER over those that have one."""
    if not cases or any((system, case) not in results for case in cases):
        return None
    runs = [results[system, case] for case in cases]
    timed = [(r.scores["full"], r.scores["speaker_seconds"]) for r in runs if "full" in r.scores]
    scores = {"full": sum(a * b for a, b in timed) / sum(b for _, b in timed)} if timed else {}
    scores["start_up"] = sum(r.scores.get("start_up", 0) for r in runs)
    audio, wall, cpu = (sum(getattr(r, key) for r in runs) for key in ("audio", "wall", "cpu"))
    files, peak = [name for r in runs for name in r.files], max(r.megabytes for r in runs)
    return Result(system, ", ".join(cases), files, audio, wall, cpu, peak, scores)


def side_by_side(results: Results) -> dict[str, Result]:
    """Each system, pooled over the cases that all of them ran on the same files."""
    systems = list(dict.fromkeys(system for system, _ in results))
    runs = {case: [results.get((system, case)) for system in systems] for case in SETS}
    cases = [
        case for case, each in runs.items() if all(r and r.files == each[0].files for r in each)
    ]
    return {system: r for system in systems if (r := pooled(results, system, cases))}


def report(results: Results) -> str:
    runs = side_by_side(results)
    started = {name: replace(r, wall=r.wall - r.scores["start_up"]) for name, r in runs.items()}
    header = (
        *("System", "Wall s", "of which start-up", "× real time"),
        *("× sherpa-onnx", "× senko", "× senko, once started", "Peak MB"),
    )
    rows = [
        (
            *(system, f"{run.wall:.1f}", f"{run.scores['start_up']:.1f}", f"{run.speed:.1f}"),
            *(cell(time_ratio(runs.get(p), run), "{:.1f}") for p in ("sherpa-onnx", "senko")),
            cell(time_ratio(started.get("senko"), started[system]), "{:.1f}"),
            f"{run.megabytes:.0f}",
        )
        for system, run in runs.items()
    ]
    timed = "".join({f" Times are for {r.case}: {r.audio / 60:.0f} min." for r in runs.values()})
    return f"{error_rates(results)}\n\n{table(header, rows)}\n\n{sizes(results)}{timed}"
