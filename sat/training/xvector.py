"""`sat train xvector`: from a folder of voices to a speaker network and its back-end."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from kaldi_stage.adaptation.bundle import check_target, write_bundle
from kaldi_stage.backend import stock_backend
from kaldi_stage.embedding import BUILTIN, Embedder
from kaldi_stage.types import RATE, Floats, ModelError, Runner
from kaldi_stage.xvector.simulate import held_out
from kaldi_stage.xvector.stock import ENOUGH_SECONDS, fit_backend, pool_xvectors
from sat import progress
from sat.audio import open_recording
from sat.audio.folders import MEDIA_SUFFIXES
from sat.errors import SatError, as_sat_error
from sat.extras import require
from sat.files import check_writable, restrict
from sat.models import devices
from sat.runtime.workers import Workers
from sat.training.bundles import bundle_folder

CHECKPOINT, NETWORK, BACKEND = "checkpoint.safetensors", "network.onnx", "backend"
FEWEST_SPEAKERS = 4


@as_sat_error(ModelError)
def train_xvector(
    folder: Path,
    output: Path,
    noise: Path | None,
    steps: int,
    device: str = "cpu",
    threads: int | None = None,
) -> None:
    """`folder` has a subfolder of recordings for each speaker. A second call resumes the first."""
    require("train", "torch", "onnx")
    import torch

    from kaldi_stage.xvector.export import export
    from kaldi_stage.xvector.training import train

    device = devices.choose(device, "torch")
    check_writable(output)
    check_target(output / BACKEND)
    sources = _audio_in(folder)
    with Workers(threads) as run:
        torch.set_num_threads(run.threads)
        voices = read_voices(folder, [s for s in speakers_in(folder) if not held_out(s)], run)
        if sum(len(voice) >= ENOUGH_SECONDS * RATE for voice in voices.values()) < FEWEST_SPEAKERS:
            raise SatError(
                f"{folder}: training needs a subfolder of audio for each speaker, and at least "
                f"{FEWEST_SPEAKERS} speakers with {ENOUGH_SECONDS} s each after a tenth is held out"
            )
        noises = read_noises(noise, run) if noise else []
        with progress.task("Training", steps) as advance:
            shown = 0
            for step, _ in train(voices, noises, output / CHECKPOINT, steps, device):
                advance(step - shown)
                shown = step
        export(output / CHECKPOINT, output / NETWORK)
        embedder, tuning = Embedder(output / NETWORK), stock_backend(Embedder(BUILTIN)).tuning
        backend = fit_backend(*pool_xvectors(embedder, voices, noises, run), tuning)
    with bundle_folder(output / BACKEND, sources):
        write_bundle(output / BACKEND, backend, embedder, NETWORK)
    restrict([output / CHECKPOINT, output / NETWORK], sources)


def speakers_in(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.iterdir() if _audio_in(path))


def read_voices(folder: Path, speakers: list[str], run: Runner) -> dict[str, Floats]:
    """All of each speaker's recordings, end to end."""
    voices = run("reading voices", lambda name: _read(_audio_in(folder / name)), speakers)
    return {name: voice for name, voice in zip(speakers, voices, strict=True) if voice.any()}


def read_noises(folder: Path, run: Runner) -> list[Floats]:
    paths = _audio_in(folder)
    if not paths:
        raise SatError(f"{folder}: no audio files in it")
    return [noise for noise in run("reading noise", lambda p: _read([p]), paths) if noise.any()]


def _audio_in(folder: Path) -> list[Path]:
    paths = folder.rglob("[!.]*")
    return sorted(path for path in paths if path.suffix.lower() in MEDIA_SUFFIXES)


def _read(paths: Iterable[Path]) -> Floats:
    """In half precision, so that an hour takes 115 MB."""
    parts = []
    for path in paths:
        with open_recording(path) as recording:
            parts.append(recording.samples[:].astype(np.float16))
    return np.concatenate(parts)
