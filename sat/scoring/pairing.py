"""Each reference recording with its hypothesis. None is dropped without a word."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from sat import progress
from sat.errors import SatError
from sat.scoring.annotations import Annotation, Regions, Text, Turns
from sat.scoring.omissions import without_fillers, without_stretches


@dataclass(frozen=True)
class Pair:
    """What can be scored on one recording, each as (reference, hypothesis)."""

    turns: tuple[Turns, Turns] | None
    text: tuple[Text, Text] | None
    uem: Regions | None
    origins: tuple[Sequence[str], Sequence[str]]
    spans: tuple[Regions, Regions] | None = None  # of the text
    ignored: Regions | None = None
    attributed: bool = True  # Both sides' text has speakers.


@dataclass(frozen=True)
class Pairing:
    pairs: dict[str, Pair]
    missing: tuple[str, ...]  # Counted as missed, for want of a hypothesis.
    unreferenced: tuple[str, ...]  # Not scored, for want of a reference.


def pair_up(
    refs: dict[str, Annotation],
    hyps: dict[str, Annotation],
    uem: dict[str, Regions] | None,
    role: str = "hypothesis",
    skip_fillers: bool = False,
) -> Pairing:
    timed, worded = _comparable(refs.values(), hyps.values(), role)
    pairs, missing, unscorable, untimed = {}, [], [], []
    # A missing hypothesis counts in the metrics that the others allow, and in no more.
    worded_hyps = [each for each in hyps.values() if each.text and any(each.text[0])]
    absent = Annotation(
        spans=[] if all(each.spans for each in worded_hyps) else None,
        attributed=not worded_hyps or any(each.attributed for each in worded_hyps),
    )
    for name, ref in refs.items():
        hyp = hyps.get(name, absent)
        if hyp.text is None:
            hyp = replace(hyp, spans=absent.spans, attributed=absent.attributed)
        if skip_fillers:
            language = ref.language or hyp.language or "en"
            ref, hyp = without_fillers(ref, language), without_fillers(hyp, language)
        if ignored := ref.ignored:
            untimed += [name] if hyp.text and hyp.spans is None else []
            ref, hyp = without_stretches(ref, ignored), without_stretches(hyp, ignored)
        turns = (ref.turns, hyp.turns or []) if timed and ref.turns is not None else None
        text = (ref.text, hyp.text or ([], [])) if worded and ref.text is not None else None
        if not turns and not text:
            unscorable.append(name)
            continue
        if (turns and hyp.turns is None) or (text and hyp.text is None):
            missing.append(name)
        pairs[name] = Pair(
            turns,
            text,
            (uem or {}).get(name),
            (ref.origins, hyp.origins),
            None if ref.spans is None or hyp.spans is None else (ref.spans, hyp.spans),
            ignored,
            ref.attributed and hyp.attributed,
        )

    unreferenced = [*(name for name in hyps if name not in refs), *unscorable]
    _name(f"No {role}, so counted as missed", missing)
    _name(f"No reference to compare the {role} with, so not scored", unreferenced)
    _name(f"The {role} has no times, so its words in ignored stretches count", untimed)
    unattributed = [name for name, pair in pairs.items() if pair.text and not pair.attributed]
    _name("Words without speakers, so they give WER alone", unattributed)
    if uem is not None:
        outside = [name for name, pair in pairs.items() if pair.turns and pair.uem is None]
        _name("Not in the UEM, so scored over the reference's extent", outside)
        _name("In the UEM without a reference, so not scored", [n for n in uem if n not in refs])
    return Pairing(pairs, tuple(missing), tuple(unreferenced))


def _comparable(
    refs: Collection[Annotation], hyps: Collection[Annotation], role: str
) -> tuple[bool, bool]:
    """Whether both sides have turns, and whether both have words."""
    (ref_timed, ref_worded), (hyp_timed, hyp_worded) = _holds(refs), _holds(hyps)
    timed, worded = ref_timed and hyp_timed, ref_worded and hyp_worded
    if not timed and not worded:
        has = ("turns without words", "words without real times or speakers")
        raise SatError(
            f"{next(iter(refs)).origin}: nothing to compare: "
            f"the reference has {has[ref_worded]} and the {role} has {has[hyp_worded]}"
        )
    return timed, worded


def _holds(side: Collection[Annotation]) -> tuple[bool, bool]:
    timed = any(each.turns for each in side)
    worded = any(each.text and any(each.text[0]) for each in side)
    return (timed, worded) if timed or worded else (True, True)  # Silence is both.


def _name(what: str, recordings: list[str]) -> None:
    if recordings:
        progress.notice(f"{what}: {', '.join(recordings)}")
