"""Which language is spoken: in the whole recording, or in each turn."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby, pairwise

import numpy as np

from kaldi_stage.types import Floats, Runner
from sat.transcript import Turn
from sat.words.chunks import Chunk, Region, pack
from sat.words.whisper.decoding import Decoder

STAGE = "detecting language"
VOTERS = 4
SHORTEST_PART = 0.4  # seconds; a region is not cut closer than this to its edge
TELLING_SECONDS = 2.0  # Less speech than this says little about its language.
LONGEST_PAUSE = 2.0  # within one turn


def detect_language(decoder: Decoder, regions: Sequence[Region], run: Runner) -> str:
    """A vote of chunks from all over the recording, which an opening jingle can't win."""
    chunks = pack(regions)
    picks = ((np.arange(VOTERS) + 0.5) * len(chunks) / VOTERS).astype(int)
    voters = [chunks[i] for i in np.unique(picks)]
    chances = np.array(list(run(STAGE, partial(decoder.languages, keep=True), voters)))
    return decoder.engine.tokens.languages[(_seconds(voters) @ chances).argmax()]


def regions_by_language(
    decoder: Decoder, regions: Sequence[Region], turns: Sequence[Turn], run: Runner
) -> dict[str, list[Region]]:
    """Each turn takes the language it sounds like, given what its speaker usually speaks."""
    spoken = _turn_chunks(regions, turns)
    voters = {speaker: _voters(chunks) for speaker, chunks in spoken.items()}
    asked = [chunk for chunks in voters.values() for chunk in chunks]
    heard = dict(zip(asked, run(STAGE, decoder.languages, asked), strict=True))
    found: dict[str, list[Region]] = defaultdict(list)
    for speaker, chunks in spoken.items():
        habit = _seconds(voters[speaker]) @ np.array([heard[c] for c in voters[speaker]])
        for chunk in chunks:
            best = (habit * heard.get(chunk, 1)).argmax()
            found[decoder.engine.tokens.languages[best]] += chunk.regions
    return {code: sorted(own, key=lambda region: region.start) for code, own in found.items()}


def cut_at_turns(speech: Floats, turns: Sequence[Turn]) -> Floats:
    """[n, 2] spans, cut again where a turn starts inside one."""
    starts = np.sort([turn.start for turn in turns])
    parts: list[tuple[float, float]] = []
    for start, end in speech:
        cuts = [start]
        for cut in starts[slice(*np.searchsorted(starts, [start, end - SHORTEST_PART]))]:
            if cut - cuts[-1] >= SHORTEST_PART:
                cuts.append(cut)
        parts += pairwise([*cuts, end])
    return np.reshape(parts, (-1, 2))


def _turn_chunks(regions: Sequence[Region], turns: Sequence[Turn]) -> dict[str, list[Chunk]]:
    """Each speaker's chunks, none of which holds more than one turn."""
    spans = np.reshape([(turn.start, turn.end) for turn in turns], (-1, 2))

    def speaker_of(region: Region) -> str:
        overlap = np.minimum(spans[:, 1], region.end) - np.maximum(spans[:, 0], region.start)
        return turns[overlap.argmax()].speaker if turns else ""

    spoken: dict[str, list[Chunk]] = defaultdict(list)
    for speaker, own in groupby(regions, speaker_of):
        spoken[speaker] += [chunk for part in _between_pauses(list(own)) for chunk in pack(part)]
    return spoken


def _between_pauses(regions: Sequence[Region]) -> Iterator[Sequence[Region]]:
    pauses = [after.start - before.end for before, after in pairwise(regions)]
    cuts = [i + 1 for i, pause in enumerate(pauses) if pause > LONGEST_PAUSE]
    return (regions[first:stop] for first, stop in pairwise([0, *cuts, len(regions)]))


def _voters(chunks: Sequence[Chunk]) -> list[Chunk]:
    """One speaker's telling chunks or, if there are none, their short replies heard together."""
    telling = [chunk for chunk in chunks if chunk.seconds >= TELLING_SECONDS]
    return telling or pack([region for chunk in chunks for region in chunk.regions])[:1]


def _seconds(chunks: Sequence[Chunk]) -> Floats:
    return np.array([chunk.seconds for chunk in chunks])
