"""Fit a speaker network's stock back-end on a pool of voices."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from kaldi_stage.backend import Backend, Tuning, generic_backend
from kaldi_stage.embedding import SpeakerNetwork
from kaldi_stage.plda import Plda, train_plda
from kaldi_stage.types import RATE, Floats, Ints, Runner, run_in_turn
from kaldi_stage.xvector.simulate import simulate

ENOUGH_SECONDS = 15  # of a voice, to show how it varies
LENGTHS = (0.3, 0.5, 0.7, 0.9, 1.1, 1.4, 1.7, 2.0, 2.4)  # seconds, as pieces come
PLACES = 3
SHRINKAGE = 0.35


def pool_xvectors(
    embedder: SpeakerNetwork,
    voices: Mapping[str, Floats],
    noises: Sequence[Floats],
    run: Runner = run_in_turn,
) -> tuple[Floats, Ints]:
    """X-vectors and their speakers. Each voice is heard in several places, so that the PLDA
    learns to discount what a room or a line does to everyone in it."""
    names = sorted(name for name, voice in voices.items() if len(voice) >= ENOUGH_SECONDS * RATE)

    def embed(index: int) -> Floats:
        rng, name = np.random.default_rng([2, index]), names[index]
        xvectors = []
        for lengths in rng.permutation(LENGTHS).reshape(PLACES, -1):
            talk = simulate(rng, {name: voices[name]}, 8, noises, telephone=rng.random() < 0.25)
            turns = [talk.samples[round(a * RATE) : round(b * RATE)] for a, b, _ in talk.turns]
            cuts = np.cumsum(lengths * RATE).astype(int)
            speech = np.resize(np.concatenate(turns), cuts[-1])
            xvectors += [embedder(piece) for piece in np.split(speech, cuts[:-1])]
        return np.stack(xvectors)

    groups = list(run("embedding voices", embed, range(len(names))))
    return np.concatenate(groups), np.repeat(np.arange(len(groups)), [len(g) for g in groups])


def fit_backend(
    xvectors: Floats, speakers: Ints, tuning: Tuning, shrinkage: float = SHRINKAGE
) -> Backend:
    """Both covariances are drawn towards spheres: a few hundred voices aren't all voices."""
    dim = xvectors.shape[1]
    front = replace(generic_backend(dim), mean=xvectors.mean(axis=0), tuning=tuning)
    plda = train_plda(front.normalise(xvectors), speakers)
    between, within = (
        (1 - shrinkage) * c + shrinkage * np.trace(c) / dim * np.eye(dim)
        for c in plda.covariances()
    )
    return replace(front, plda=Plda.from_covariances(plda.mean, between, within))
