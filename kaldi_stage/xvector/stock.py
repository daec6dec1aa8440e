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
LENGTHS = (0.3, 0.4, 0.6, 0.8, 1.0, 1.2, 1.5, 1.8, 2.0, 2.4)  # seconds, as pieces come
SHRINKAGE = 0.5


def pool_xvectors(
    embedder: SpeakerNetwork,
    voices: Mapping[str, Floats],
    noises: Sequence[Floats],
    run: Runner = run_in_turn,
) -> tuple[Floats, Ints]:
    """X-vectors and their speakers. A voice stays in one place, as it does within a recording."""
    names = sorted(name for name, voice in voices.items() if len(voice) >= ENOUGH_SECONDS * RATE)

    def embed(index: int) -> Floats:
        rng, name = np.random.default_rng([2, index]), names[index]
        talk = simulate(rng, {name: voices[name]}, 25, noises, telephone=rng.random() < 0.2)
        speech = np.concatenate(
            [talk.samples[round(start * RATE) : round(end * RATE)] for start, end, _ in talk.turns]
        )
        cuts = np.cumsum(rng.permutation(LENGTHS) * RATE).astype(int)
        pieces = np.split(speech, cuts[cuts < len(speech)])
        return np.stack([embedder(piece) for piece in pieces[:-1] or pieces])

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
