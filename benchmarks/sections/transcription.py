"""The whole of `sat transcribe`, speakers included, beside the two Whispers' timed words alone."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

from benchmarks.bench import Bench, Command
from benchmarks.results import Result, Results, cell, percent, table, time_ratio
from benchmarks.sounds import score
from sat.files import replacing
from sat.models.checkpoints import locate
from sat.models.conversion import converted
from sat.words.whisper.engines import load_engine

TWO_CALLS = ("CAR0004", "GAS0003")
MODELS = {"base": (), "small": TWO_CALLS, "turbo": TWO_CALLS}  # and their calls, if not all
PEERS = ("faster-whisper", "openai-whisper")


def measure(bench: Bench) -> Iterator[Result]:
    for model in bench.chosen("cases", MODELS):
        files = bench.files("calls", MODELS[model])
        systems = [*bench.networks, *PEERS] if model != "turbo" else ["sat campplus"]
        for system in bench.chosen("systems", systems) if files else ():
            command, wavs = _command(bench, system, model), bench.wavs(files)
            bench.warm_up(command)
            result = bench.process(("transcription", system, model), command, wavs)
            out = bench.outputs("transcription", system, model)
            scores = score(files, wavs, out)
            scores["whisper_wer"] = score(files, wavs, out, "whisper")["wer"]
            yield replace(result, scores=scores)


def base_transcripts(bench: Bench, files: list[Path]) -> list[Path]:
    """sat's transcripts with the base model: this section's, or else made now and kept."""
    folders = bench.outputs("transcription", "sat campplus", "base"), bench.outputs("words")
    for folder in folders:
        paths = [folder / f"{file.stem}.json" for file in files]
        if all(path.exists() for path in paths):
            return paths
    command = bench.sat("transcribe", "--model", "base", "--embedder", "builtin")
    bench.time([*command, "--output", folders[-1], *bench.wavs(files)])
    return paths


def _command(bench: Bench, system: str, model: str) -> Command:
    if system == "faster-whisper":
        return bench.peer(system, "run_faster_whisper.py", model=converted(locate(model)))
    if system == "openai-whisper":
        checkpoint = _openai_checkpoint(model, bench.cache / f"whisper-{model}.pt")
        return bench.peer(system, "run_openai_whisper.py", model=checkpoint, size=model)
    return bench.sat("transcribe", "--model", model, "--embedder", bench.networks[system])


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
    header = (
        *("Model", "Calls", "System", "Wall s", "× real time"),
        *(f"Time ÷ {peer}'s" for peer in PEERS),
        *("WER", "WER, Whisper's normaliser", "WDER", "Peak MB"),
    )
    rows = [
        (
            *(run.case, str(len(run.files)), run.system, f"{run.wall:.0f}", f"{run.speed:.1f}"),
            *(cell(time_ratio(run, results.get((peer, run.case))), "{:.2f}") for peer in PEERS),
            *(percent(run, "wer"), percent(run, "whisper_wer")),
            "-" if run.system in PEERS else percent(run, "wder"),
            f"{run.megabytes:.0f}",
        )
        for run in sorted(results.values(), key=lambda run: run.case)
    ]
    return table(header, rows)
