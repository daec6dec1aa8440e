"""Fit a speaker network's calibration for naming, on voices that were held out of training.

python tools/calibrate_naming.py builtin ../shared/data/voices
python tools/calibrate_naming.py campplus ../shared/data/voices --network campplus.onnx
"""

import argparse
from pathlib import Path

import numpy as np

from kaldi_stage.embedding import Embedder
from kaldi_stage.types import Floats
from kaldi_stage.xvector.simulate import held_out, simulate
from sat.audio import open_recording
from sat.models.networks import choose_embedder
from sat.pipeline.enrolment import mean_voice, solo_spans
from sat.runtime.workers import Workers
from sat.speakers.voices.calibration import CALIBRATIONS, fit
from sat.transcript import Transcript, Turn

SECONDS = 14
CONDITIONS = ({"room": False}, {"room": True}, {"room": False, "telephone": True})


def in_each_condition(folder: Path, seed: int, embedder: Embedder) -> Floats:
    """One person close up, across a room and on the telephone: [conditions, halves, dim]."""
    speech = np.concatenate([open_recording(path).samples[:] for path in sorted(folder.iterdir())])
    voices = []
    for index, condition in enumerate(CONDITIONS):
        talk = simulate(np.random.default_rng([seed, index]), {"1": speech}, SECONDS, **condition)
        spans = solo_spans(Transcript(turns=tuple(Turn(*turn) for turn in talk.turns)), "1")
        voices.append([mean_voice(talk.samples, spans[half::2], embedder) for half in (0, 1)])
    return np.array(voices)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="what to call the calibration")
    parser.add_argument("pool", type=Path, help="CORPUS-SPEAKER/RECORDING files")
    parser.add_argument("--network", help="an ONNX file, if `name` isn't a known network")
    parser.add_argument("--threads", type=int)
    given = parser.parse_args()
    embedder = Embedder(choose_embedder(given.network or given.name).path)
    people = sorted(path for path in given.pool.iterdir() if path.is_dir() and held_out(path.name))
    with Workers(given.threads) as run:
        heard = run(
            "voices", lambda n: in_each_condition(people[n], n, embedder), range(len(people))
        )
        voices = np.array(list(heard))
    corpora = np.array([path.name.split("-")[0] for path in people])
    fitted = fit(voices, corpora, embedder.fingerprint)
    fitted.save(CALIBRATIONS / f"{given.name}.npz")
    print(f"{len(people)} people; strangers' likeness by corpus (mean, deviation):")
    print(fitted.strangers.round(3))


if __name__ == "__main__":
    main()
