"""Bundles, and Kaldi's files, in the place of the stock models and of the pipeline's stages."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from kaldi_stage.adaptation.bundle import NNET3, Bundle, read_backend, read_bundle, write_bundle
from kaldi_stage.backend import Backend, Tuning, generic_backend, stock_backend
from kaldi_stage.embedding import Embedder, SpeakerNetwork, same_network
from kaldi_stage.kaldi import files
from kaldi_stage.kaldi.extractor import Extractor
from kaldi_stage.recipes import cluster_windows
from kaldi_stage.recipes.windows import Windows
from kaldi_stage.types import ANY_COUNT, Diarization, ModelError, SpeakerCount
from sat import progress
from sat.errors import SatError
from sat.files import StrPath
from sat.models.networks import choose_embedder

Value = TypeVar("Value")


@dataclass(frozen=True)
class SpeakerModels:
    embedder: SpeakerNetwork
    backend: Backend
    name: str  # the network's


@contextmanager
def model_errors() -> Iterator[None]:
    try:
        yield
    except ModelError as error:
        raise SatError(str(error)) from error


@model_errors()
def load_speaker_models(
    embedder: StrPath = "auto", backend: StrPath | None = None, device: str = "cpu"
) -> SpeakerModels:
    """A speaker network and a back-end that fits it. With a bundle, `auto` is its network."""
    bundle = read_bundle(Path(backend)) if backend else None
    choice = str(embedder)
    if choice == "auto" and bundle and bundle.network in ("builtin", "campplus"):
        choice = bundle.network
    network: SpeakerNetwork
    if choice == "auto" and backend and bundle and bundle.network == NNET3:
        name, network = NNET3, Extractor(Path(backend, "final.raw"), Path(backend, "mfcc.conf"))
    else:
        chosen = choose_embedder(choice)
        name, network = chosen.name, Embedder(chosen.path, device)
    if bundle is None:
        return SpeakerModels(network, stock_backend(network), name)
    if misfit := _misfit(bundle, network, name):
        raise SatError(f"{backend}: {misfit}")
    return SpeakerModels(network, bundle.backend, name)


def _misfit(bundle: Bundle, network: SpeakerNetwork, name: str) -> str | None:
    if bundle.fingerprint is None:
        return "names no speaker network; use it with --xvectors, or run `sat import-kaldi`"
    if not same_network(bundle.fingerprint, network.fingerprint):
        if bundle.network == name:
            return f"made for another version of the speaker network {name}; train it again"
        mend = "leave out --embedder" if bundle.network == NNET3 else "name that with --embedder"
        return f"made for the speaker network {bundle.network}, not {name}; {mend}"
    if len(bundle.backend.mean) != len(network.fingerprint):
        return "its mean.vec does not fit its speaker network"
    return None


@model_errors()
def import_kaldi(
    model: StrPath,
    output: StrPath,
    *,
    plda: StrPath | None = None,
    mfcc_config: StrPath | None = None,
) -> Path:
    """Make a bundle of the nnet3 x-vector model in the folder `model`.

    `plda` is a PLDA file, or its folder, with `mean.vec` and `transform.mat` beside it. It and
    `mfcc_config` are needed only where `model` holds none, or several.
    """
    model = Path(model)
    if not model.is_dir():
        raise SatError(f"{model}: no such folder; name the unpacked model's")
    network = _only(model, "final.raw", "name the folder of one model")
    config = Path(mfcc_config or _only(model, "mfcc.conf", "name one with --mfcc-config"))
    scorer = Path(plda or _only(model, "plda", "name one with --plda"))
    scorer = scorer / "plda" if scorer.is_dir() else scorer
    extractor, backend = Extractor(network, config), read_backend(scorer, Tuning())
    if len(backend.mean) != len(extractor.fingerprint):
        sizes = f"{len(backend.mean)} numbers, but {network} gives {len(extractor.fingerprint)}"
        raise SatError(f"{scorer}: is for x-vectors of {sizes}")
    write_bundle(Path(output), backend, extractor, NNET3)
    return Path(output)


def _only(folder: Path, name: str, advice: str) -> Path:
    found = sorted(path for path in folder.rglob(name) if path.is_file())
    if len(found) != 1:
        places = ", ".join(str(path.relative_to(folder)) for path in found)
        raise SatError(f"{folder}: has {places or f'no {name}'}; {advice}")
    return found[0]


@model_errors()
def diarize_xvectors(
    xvectors: StrPath,
    segments: StrPath,
    backend: StrPath | None = None,
    recipe: str = "default",
    count: SpeakerCount = ANY_COUNT,
) -> dict[str, Diarization]:
    """Cluster x-vectors made elsewhere, for each recording that `segments` names."""
    recordings = _read_windows(Path(xvectors), Path(segments))
    every = np.concatenate([windows.xvectors for windows in recordings.values()])
    if backend:
        model = read_bundle(Path(backend)).backend
        if len(model.mean) != every.shape[1]:
            sizes = f"{len(model.mean)} numbers, but those in {xvectors} have {every.shape[1]}"
            raise SatError(f"{backend}: is for x-vectors of {sizes}")
    else:
        progress.notice("No --backend: comparing by cosine. Their own PLDA would do better.")
        model = replace(generic_backend(every.shape[1]), mean=every.mean(axis=0))
    recipe = "vbx" if recipe == "default" else recipe
    return {
        name: cluster_windows(recordings[name], model, recipe, count)
        for name in progress.track(list(recordings), "Clustering")
    }


def _read_windows(xvectors: Path, segments: Path) -> dict[str, Windows]:
    table, listed = files.read_table(xvectors), files.read_segments(segments)
    recordings = defaultdict(list)
    for segment in sorted(listed, key=lambda s: (s.start, s.end)):
        if segment.key in table:
            recordings[segment.recording].append(segment)
    if not recordings:
        raise SatError(f"{xvectors}: has none of the keys in {segments}")
    if len({x.shape for x in table.values()}) > 1 or any(x.ndim > 1 for x in table.values()):
        raise SatError(f"{xvectors}: must hold vectors of one length")
    if missing := [segment.key for segment in listed if segment.key not in table]:
        cause = f"{len(missing)} of {len(listed)} segments have no x-vector and are left out"
        progress.notice(f"{xvectors.name}: {cause} (the first is {missing[0]})")
    return {
        name: Windows(
            np.array([(s.start, s.end) for s in own]), np.stack([table[s.key] for s in own])
        )
        for name, own in sorted(recordings.items())
    }


def pick(recordings: Mapping[str, Value], name: str, path: StrPath, exact: bool = False) -> Value:
    """What the file at `path` says of the recording `name`, or unless `exact`, of its only one."""
    for key in (name, "_".join(name.split())):
        if key in recordings:
            return recordings[key]
    if exact or len(recordings) != 1:
        raise SatError(f"{path}: names no recording {name}")
    ((other, value),) = recordings.items()
    if other:
        progress.notice(f"{Path(path).name}: taking its only recording, {other}, for {name}")
    return value
