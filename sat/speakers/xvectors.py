"""Speakers from x-vectors that were made elsewhere."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from kaldi_stage.adaptation.bundle import read_bundle
from kaldi_stage.backend import generic_backend
from kaldi_stage.kaldi import files
from kaldi_stage.recipes import cluster_windows
from kaldi_stage.recipes.windows import Windows
from kaldi_stage.types import ANY_COUNT, Diarization, ModelError, SpeakerCount
from sat import progress
from sat.errors import SatError, as_sat_error
from sat.files import StrPath


@as_sat_error(ModelError)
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
