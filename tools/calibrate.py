"""Fit a network's stock back-end, and try it on conversations of the held-out voices.

    python tools/calibrate.py NETWORK.onnx VOICES NOISE [--save NAME.npz --threshold T --drift D]

It prints speaker confusion and count errors for each threshold. Voices that run out are
repeated, which makes phantoms likelier than in real talk: choose from the upper end of the
flat part, and confirm with `python -m benchmarks accuracy`.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import typer

from kaldi_stage.backend import Tuning, save_stock
from kaldi_stage.diarizer import assign
from kaldi_stage.embedding import Embedder
from kaldi_stage.pieces import embed_pieces
from kaldi_stage.segmentation import Segmenter, segment
from kaldi_stage.xvector.calibration import conversations
from kaldi_stage.xvector.simulate import held_out
from kaldi_stage.xvector.stock import fit_backend, pool_xvectors
from metrics.der import der
from sat.models.networks import segmenter_path
from sat.runtime.workers import Workers
from sat.training.xvector import read_noises, read_voices, speakers_in

THRESHOLDS = np.arange(0.57, 0.85, 0.04)


def main(
    network: Path,
    voices: Path,
    noise: Path,
    save: Path | None = None,
    threshold: float = Tuning.threshold,
    drift: float = Tuning.drift,
) -> None:
    embedder, segmenter, names = Embedder(network), Segmenter(segmenter_path()), speakers_in(voices)
    with Workers() as run:
        noises = read_noises(noise, run)
        pool = read_voices(voices, [name for name in names if not held_out(name)], run)
        tuning = Tuning(threshold=threshold, drift=drift)
        backend = fit_backend(*pool_xvectors(embedder, pool, noises, run), tuning)
        if save:
            save_stock(save, backend, embedder.fingerprint)
        pool, talks = read_voices(voices, list(filter(held_out, names)), run), []
        for _, talk in conversations(pool, noises):
            found = segment(talk.samples, segmenter, run)
            talks.append((talk.turns, found, embed_pieces(talk.samples, found, embedder, run)))

    print("threshold  confusion  too many  too few")
    for value in THRESHOLDS:
        tried = replace(backend, tuning=replace(tuning, threshold=value))
        rows = []
        for turns, segmentation, pieces in talks:
            guess = assign(segmentation, pieces, tried)
            errors = der(turns, guess.turns)
            surplus = len(guess.voices) - len({name for _, _, name in turns})
            rows.append((errors.confusion, errors.scored, max(0, surplus), max(0, -surplus)))
        confusion, scored, many, few = np.mean(rows, axis=0)
        print(f"{value:9.2f}  {confusion / scored:9.1%}  {many:8.2f}  {few:7.2f}")


if __name__ == "__main__":
    typer.run(main)
