"""Extract, split, fit the candidates, tune and choose on dev, and score the test set once."""

import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Literal

from threadpoolctl import threadpool_limits

from kaldi_stage.adaptation.bundle import check_target, write_bundle
from kaldi_stage.adaptation.candidates import fit_candidates
from kaldi_stage.adaptation.choice import choose
from kaldi_stage.adaptation.examples import Example
from kaldi_stage.adaptation.tuning import tune
from kaldi_stage.backend import Backend
from kaldi_stage.diarizer import assign
from kaldi_stage.types import ModelError
from metrics.counts import TurnErrors
from metrics.der import der
from sat import progress
from sat.errors import SatError, as_sat_error
from sat.files import StrPath, as_path, check_writable
from sat.options import Device
from sat.pipeline.entry import Pipeline
from sat.scoring.scores import CONVENTIONS
from sat.training.bundles import bundle_folder
from sat.training.corpus import Recording, find_labels, listen
from sat.training.report import STOCK, Candidate, TrainingReport
from sat.training.splits import Splits, split, summarise

SpeakerIds = Literal["per-recording", "global"]
UNLABELLED = "with no labels to tune on, it is safe to adapt the mean but not the PLDA"


@as_sat_error(ModelError)
def train_backend(
    folder: StrPath,
    output: StrPath,
    *,
    speaker_ids: SpeakerIds = "per-recording",
    embedder: StrPath = "auto",
    segmenter: StrPath | None = None,
    backend: StrPath | None = None,
    device: Device = "cpu",
    threads: int | None = None,
) -> TrainingReport:
    """Fit a back-end to the recordings in `folder`, and write it to `output` as a bundle.

    `speaker_ids` says whether a name means one person in all files. `backend` is a bundle to
    start from, in the place of stock.
    """
    folder, output = as_path(folder, "folder"), as_path(output, "output")
    if speaker_ids not in ("per-recording", "global"):
        raise SatError(f"--speaker-ids must be per-recording or global, not {speaker_ids!r}")
    labels = find_labels(folder)
    check_writable(output.parent)
    check_target(output)
    pipeline = Pipeline(
        embedder=embedder, segmenter=segmenter, backend=backend, device=device, threads=threads
    )
    # A model that is missing ends the run here, and is not blamed on each recording.
    models, _ = pipeline.models.speaker_models, pipeline.models.segmenter
    began = time.perf_counter()
    recordings = listen(pipeline, folder, labels, speaker_ids == "global")
    extracted = time.perf_counter()
    splits = split(recordings) if any(labels.values()) else {"train": recordings}
    chosen, report = fit(models.backend, splits)
    seconds = {"extraction": extracted - began, "fitting": time.perf_counter() - extracted}
    report = replace(report, seconds=seconds)
    with bundle_folder(output, list(labels)):
        write_bundle(output, chosen, models.embedder, models.name, report.files())
    return report


@threadpool_limits.wrap(limits=1)  # The matrices are small, and the result must not vary.
def fit(stock: Backend, splits: Splits) -> tuple[Backend, TrainingReport]:
    train, dev, test = (_examples(splits.get(name, [])) for name in ("train", "dev", "test"))
    summaries = {name: summarise(recordings) for name, recordings in splits.items()}
    fitted = fit_candidates(stock, train)
    if "dev" not in splits:
        name = "re-centred" if "re-centred" in fitted else STOCK
        reason = UNLABELLED if name != STOCK else "there is too little speech to adapt to"
        return fitted[name], TrainingReport(name, reason, summaries)
    if not dev:
        return stock, TrainingReport(STOCK, _why_no_dev(len(train)), summaries)

    fitted = {"stock, tuned": fitted.pop(STOCK), **fitted}
    backends, sweeps = {STOCK: stock}, {}
    for name in progress.track(list(fitted), "Tuning"):
        backends[name], sweeps[name] = tune(fitted[name], dev)
    errors = {name: score(backend, dev)["full"] for name, backend in backends.items()}
    winner, reason = choose(errors[STOCK], {name: errors[name] for name in fitted})
    winner = winner or STOCK
    candidates = {
        name: Candidate(asdict(backend.tuning), sum(errors[name], TurnErrors()), sweeps.get(name))
        for name, backend in backends.items()
    }
    scores = {
        name: {rule: sum(each, TurnErrors()) for rule, each in score(backends[name], test).items()}
        for name in dict.fromkeys((STOCK, winner) if test else ())
    }
    return backends[winner], TrainingReport(winner, reason, summaries, candidates, scores)


def _examples(recordings: Sequence[Recording]) -> list[Example]:
    return [recording.example for recording in recordings]


def score(backend: Backend, examples: Sequence[Example]) -> dict[str, list[TurnErrors]]:
    """Each recording's errors in each convention, from the diarizer as users run it."""
    pairs = [(e.turns, assign(e.segmentation, e.pieces, backend).turns) for e in examples]
    return {name: [der(*p, None, *rule) for p in pairs] for name, rule in CONVENTIONS.items()}


def _why_no_dev(recordings: int) -> str:
    if recordings < 2:
        return "too few recordings to hold any out, so no gain can be shown"
    return (
        "shared speakers link all the recordings, so none can be held out; make train and dev "
        "folders, or use --speaker-ids per-recording"
    )
