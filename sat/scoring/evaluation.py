"""`sat.evaluate`: read both sides, pair their recordings, score each pair."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sat import progress
from sat.errors import SatError
from sat.extras import require_metrics
from sat.files import StrPath, as_path
from sat.formats.ids import field_id
from sat.formats.json_values import read_json
from sat.formats.uem import read_uem
from sat.scoring.annotations import Annotation, Regions
from sat.scoring.loading import REFERENCE, Side, from_utterances, hypothesis, load
from sat.scoring.pairing import pair_up
from sat.transcript import Transcript, Turns, as_turns

if TYPE_CHECKING:
    from sat.scoring.report import Report

Sources = StrPath | Transcript | Iterable[StrPath | Transcript] | Turns
_ONE_SIDED = (".rttm", ".stm", ".ctm", ".srt", ".vtt")
_Listed = list[Path | Transcript]


def evaluate(
    ref: Sources,
    hyp: Sources | None = None,
    *,
    uem: StrPath | None = None,
    hyp_field: str = "hyp_spk",
    baseline: Sources | None = None,
    baseline_field: str | None = None,
    normaliser: str = "diarizationlm",
    collar: float | None = None,
    skip_overlap: bool = False,
    skip_fillers: bool = False,
    word_collar: float = 5.0,
) -> Report:
    """Score `hyp` against `ref` with every metric that they allow.

    Each is a file, a folder, a Transcript, several of them, or a list of turns. Without `hyp`,
    `ref` is a file of DiarizationLM's JSON that holds both, with the labels to score in
    `hyp_field`. `baseline` or `baseline_field` gives a second system to compare with. `collar`
    (seconds on each side) and `skip_overlap` add a DER named "custom". `skip_fillers` leaves "uh"
    and "um" out of both sides. `word_collar` is tcpWER's, in seconds.
    """
    require_metrics()
    from metrics.normalise import NORMALISERS
    from sat.scoring.report import Report
    from sat.scoring.scores import CONVENTIONS, Convention, score

    if normaliser not in NORMALISERS:
        raise SatError(f"unknown normaliser {normaliser!r}; choose from {', '.join(NORMALISERS)}")
    for name, seconds in ("collar", collar or 0), ("word collar", word_collar):
        if not 0 <= seconds < math.inf:
            raise SatError(f"the {name} must be seconds from 0 up, not {seconds}")
    custom = collar is not None or skip_overlap
    rules = CONVENTIONS | ({"custom": Convention(collar or 0.0, skip_overlap)} if custom else {})
    regions = None if uem is None else _regions(as_path(uem, "uem"))
    sides = _listed(ref, "ref"), _listed(hyp, "hyp"), _listed(baseline, "baseline")
    paths = [source for side in sides for source in side if isinstance(source, Path)]

    def read(sources: _Listed | None, side: Side) -> dict[str, Annotation]:
        return _combined(sides[0], side) if sources is None else load(sources, side, paths)

    refs = read(None if hyp is None else sides[0], REFERENCE)
    if not refs:
        raise SatError(f"{paths[0] if paths else 'ref'}: there are no recordings in the reference")

    def report(sources: _Listed | None, label_field: str, role: str) -> Report:
        hyps = read(sources, hypothesis(label_field))
        if not any(isinstance(s, Path) and s.is_dir() for s in [*sides[0], *(sources or ())]):
            hyps = _as_only_reference(refs, hyps)
        pairing = pair_up(refs, hyps, regions, role, skip_fillers)
        pairs = progress.track(list(pairing.pairs.items()), "Scoring")
        scores = {name: score(pair, normaliser, rules, word_collar) for name, pair in pairs}
        return Report(scores, pairing, normaliser, rules, word_collar=word_collar)

    ours = None if hyp is None else sides[1]
    result = report(ours, hyp_field, "hypothesis")
    if baseline is None and baseline_field is None:
        return result
    theirs = ours if baseline is None else sides[2]
    return replace(result, baseline=report(theirs, baseline_field or hyp_field, "baseline"))


def _listed(sources: Sources | None, argument: str) -> _Listed:
    kinds = str, os.PathLike, Transcript
    given = [sources] if isinstance(sources, kinds) else () if sources is None else sources
    if not isinstance(given, Iterable) or isinstance(given, Mapping | bytes):
        raise TypeError(f"{argument} must be files, Transcripts or turns, not {sources!r:.40}")
    items: list[Any] = list(given)
    if not all(isinstance(item, kinds) for item in items):
        return [Transcript(turns=as_turns(items, argument))]
    return [item if isinstance(item, Transcript) else Path(item) for item in items]


def _combined(sources: _Listed, side: Side) -> dict[str, Annotation]:
    """One side of a file that holds both."""
    match sources:
        case [Path() as path] if not path.is_dir() and path.suffix not in _ONE_SIDED:
            found = from_utterances(read_json(path), path, side)
            return {field_id(name): annotation for name, annotation in found.items()}
    raise SatError("give both a reference and a hypothesis, or one file of DiarizationLM's JSON")


def _as_only_reference(
    refs: dict[str, Annotation], hyps: dict[str, Annotation]
) -> dict[str, Annotation]:
    """Two files named outright, with one recording each, are a pair whatever their ids."""
    if len(refs) != 1 or len(hyps) != 1 or refs.keys() == hyps.keys():
        return hyps
    [ref], [hyp] = refs, hyps
    progress.notice(f"The recording ids differ: scoring {hyp} against the reference {ref}")
    return {ref: hyps[hyp]}


def _regions(uem: Path) -> dict[str, Regions]:
    paths = sorted(uem.rglob("[!.]*.[uU][eE][mM]")) if uem.is_dir() else [uem]
    regions = {field_id(name): spans for path in paths for name, spans in read_uem(path).items()}
    if not regions:
        raise SatError(f"{uem}: there are no regions to score in this UEM")
    return regions
