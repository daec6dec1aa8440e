"""What `sat train backend` gains on a shifted domain, against the number of speakers it is given.

    python -m benchmarks.adaptation --embedder builtin

Simulated conversations all pass through one room, the telephone band and Opus at 8 kbit/s. The
test voices were never trained on, by the back-end or by the builtin network. Audio is kept in
--work and x-vectors in sat's own cache; --fresh extracts them again, to time the extraction.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import av
import numpy as np
from platformdirs import user_cache_path
from scipy import fft, signal

from kaldi_stage.backend import Backend
from kaldi_stage.types import RATE, Floats
from kaldi_stage.xvector import augment
from kaldi_stage.xvector.simulate import held_out, simulate
from sat.audio import open_recording
from sat.pipeline.entry import Pipeline
from sat.training.corpus import Recording, find_labels, listen
from sat.training.splits import split
from sat.training.trainer import fit, score

VOICES = Path(__file__).resolve().parents[2] / "shared" / "data" / "voices"
CORPORA = ("ocean", "ls", "ocean", "crema")  # One conversation's voices share their origin.
SMALLEST_VOICE = 100_000  # bytes: about 40 s
SECONDS = 100
SIZES = (2, 4, 8, 16, 32)  # labelled recordings
TESTS = 16


def make_domain(voices: Path, work: Path) -> None:
    """No two labelled recordings share a speaker; the test voices meet in several groups."""
    rng = np.random.default_rng(0)
    room, hum = augment.room_response(rng, 0.5, 3), augment.coloured_noise(rng, 10 * RATE)
    line = fft.fftshift(fft.irfft(augment.band(257, 300, 3400)))
    usable = [
        folder
        for folder in sorted(voices.iterdir())
        if sum(path.stat().st_size for path in folder.glob("*.opus")) >= SMALLEST_VOICE
    ]
    for name, recordings in (("labelled", max(SIZES)), ("test", TESTS)):
        pool = [folder for folder in usable if held_out(folder.name) == (name == "test")]
        for index in range(recordings):
            rng = np.random.default_rng([index, name == "test"])
            alike = [folder for folder in pool if folder.name.startswith(CORPORA[index % 4])]
            chosen = [alike[i] for i in rng.permutation(len(alike))[: 2 + index % 3]]
            if name == "labelled":
                pool = [folder for folder in pool if folder not in chosen]
            path = work / name / f"{index:02}.opus"
            if not path.with_suffix(".csv").exists():
                talk = simulate(rng, {f.name: read_voice(f) for f in chosen}, SECONDS, room=False)
                heard = signal.oaconvolve(talk.samples, room)[: len(talk.samples)]
                heard += augment.excerpt(rng, hum, len(heard)) * heard.std() / 10
                write_opus(path, signal.oaconvolve(heard, line, "same")[::2])
                rows = (f"{start:.3f},{end:.3f},{who}\n" for start, end, who in talk.turns)
                path.with_suffix(".csv").write_text("".join(rows))


def read_voice(folder: Path) -> Floats:
    with open_recording(max(sorted(folder.glob("*.opus")), key=lambda p: p.stat().st_size)) as one:
        return one.samples[:]


def write_opus(path: Path, samples: Floats) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    frame = av.AudioFrame.from_ndarray(samples.astype(np.float32)[None], "flt", "mono")
    frame.sample_rate = RATE // 2
    with av.open(path, "w") as file:
        options = {"application": "voip", "b": "8000", "compression_level": "3"}
        stream = file.add_stream("libopus", RATE // 2, options, layout="mono")
        file.mux([*stream.encode(frame), *stream.encode(None)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--embedder", default="builtin")
    parser.add_argument("--voices", type=Path, default=VOICES)
    parser.add_argument("--work", type=Path, default=user_cache_path("sat-benchmarks") / "shifted")
    parser.add_argument("--fresh", action="store_true")
    options = parser.parse_args()
    make_domain(options.voices, options.work)
    with tempfile.TemporaryDirectory() as state:
        if options.fresh:
            os.environ["SAT_STATE"] = state
        compare(Pipeline(embedder=options.embedder, threads=1), options.work, options.fresh)


def compare(pipeline: Pipeline, work: Path, timed: bool) -> None:
    stock, began = pipeline.models.backend, time.process_time()
    labelled = listen(pipeline, work, find_labels(work / "labelled"), shared_ids=True)
    extraction = (time.process_time() - began) / len(labelled)
    test = listen(pipeline, work, find_labels(work / "test"), shared_ids=True)
    print_table(stock, labelled, test, extraction if timed else None)


def print_table(
    stock: Backend, labelled: list[Recording], test: list[Recording], extraction: float | None
) -> None:
    """`extraction` is the CPU seconds that one recording took."""
    # Without a dev set, `fit` adapts, which reads no labels.
    runs = [({"train": labelled[:size]}, size, "no labels") for size in (2, max(SIZES))]
    for size in SIZES:
        speakers = sum(len(recording.example.speakers) for recording in labelled[:size])
        runs.append((split([*labelled[:size], *test]) | {"test": []}, size, speakers))

    def on_test(backend: Backend) -> tuple[float, float]:
        errors = score(backend, [recording.example for recording in test])["full"]
        total = sum(errors[1:], errors[0])
        return total.confusion / total.scored, total.rate

    before, der = on_test(stock)
    print("| Recordings | Speakers | Chosen | Confusion | Change | DER | Fitting / extraction |")
    print(f"|{' --- |' * 7}\n| | | stock | {before:.1%} | | {der:.1%} | |")
    for splits, size, speakers in runs:
        began = time.process_time()
        backend, report = fit(stock, splits)
        ratio = f"{(time.process_time() - began) / (size * extraction):.2f}" if extraction else ""
        after, der = on_test(backend)
        scores = f"{after:.1%} | {after / before - 1:+.0%} | {der:.1%}"
        print(f"| {size} | {speakers} | {report.chosen} | {scores} | {ratio} |", flush=True)


if __name__ == "__main__":
    main()
