"""The whole of `sat transcribe`, speakers included, beside other tools' timed words alone."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

import sat
from benchmarks.bench import Bench, Command
from benchmarks.results import Result, Results, cell, percent, table, time_ratio
from benchmarks.sounds import score_words, write_wav
from sat.files import replacing
from sat.models import parakeet
from sat.models.checkpoints import locate
from sat.models.conversion import converted
from sat.words.whisper.engines import load_engine

CALL = ("CAR0004",)
CLIP_SECONDS = 10
RIVAL = "faster-whisper batched"
# Each case's systems. A case is named for its Whisper; "clip" has turbo.
CASES = {
    "turbo": ("sat auto", "sat careful", "sat turbo", RIVAL, "sat words", "onnx-asr"),
    "clip": ("sat auto", "sat turbo"),
    "base": ("sat base", RIVAL, "faster-whisper", "openai-whisper"),
}


def measure(bench: Bench) -> Iterator[Result]:
    files = bench.files("calls", CALL)
    for case in bench.chosen("cases", CASES) if files else ():
        wavs = bench.wavs(files)
        if case == "clip":
            wavs = [write_wav(files[0], bench.work / "wav" / "clip.wav", CLIP_SECONDS)]
        for system in bench.chosen("systems", CASES[case]):
            command = _command(bench, system, "base" if case == "base" else "turbo", wavs)
            bench.warm_up(command[:-2] if system == "sat words" else command)
            result = bench.process(("transcription", system, case), command, wavs)
            out = bench.outputs("transcription", system, case)
            yield result if case == "clip" else replace(result, scores=score_words(files, out))


def base_transcripts(bench: Bench, files: list[Path]) -> list[Path]:
    """sat's transcripts with the base model: this section's, or else made now and kept."""
    folders = bench.outputs("transcription", "sat base", "base"), bench.outputs("words")
    for folder in folders:
        paths = [folder / f"{file.stem}.json" for file in files]
        if all(path.exists() for path in paths):
            return paths
    command = bench.sat("transcribe", "--model", "base", "--embedder", "builtin")
    bench.time([*command, "--output", folders[-1], *bench.wavs(files)])
    return paths


def _command(bench: Bench, system: str, model: str, wavs: list[Path]) -> Command:
    if system.startswith("faster-whisper"):
        settings = {"model": converted(locate(model)), "batched": system == RIVAL}
        return bench.peer("faster-whisper", "run_faster_whisper.py", **settings)
    if system == "openai-whisper":
        checkpoint = _openai_checkpoint(model, bench.cache / f"whisper-{model}.pt")
        return bench.peer(system, "run_openai_whisper.py", model=checkpoint, size=model)
    if system == "onnx-asr":
        return bench.peer(system, "run_onnx_asr.py", model=parakeet.converted())
    if system == "sat words":  # The words stage alone: the language and the turns are given.
        turns = bench.work / "turns.rttm"
        found = (sat.diarize(wav, embedder=bench.campplus, state=False) for wav in wavs)
        turns.write_bytes(b"".join(each.render("rttm") for each in found))
        return bench.sat("transcribe", "--model", "auto", "--language", "en", "--turns", turns)
    return bench.sat("transcribe", "--model", system.split()[1], "--embedder", bench.campplus)


def _openai_checkpoint(model: str, path: Path) -> Path:
    """The hub's weights in the file that openai-whisper would download from its own host."""
    if not path.exists():
        import torch

        network = load_engine(model, "openai-whisper")._original
        weights = {name: tensor.half() for name, tensor in network.state_dict().items()}
        with replacing(path) as file:
            torch.save({"dims": asdict(network.dims), "model_state_dict": weights}, file)
    return path


def report(results: Results) -> str:
    header = "Case", "System", "Wall s", "× real time", f"× {RIVAL}", "WER", "Peak MB"
    rows = [
        (
            *(run.case, run.system, f"{run.wall:.1f}", f"{run.speed:.1f}"),
            cell(time_ratio(results.get((RIVAL, run.case)), run), "{:.2f}"),
            *(percent(run, "wer"), f"{run.megabytes:.0f}"),
        )
        for run in sorted(results.values(), key=lambda run: run.case)
    ]
    return table(header, rows)
