"""Label files: RTTM, or a table of start, end and speaker."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sat.errors import SatError
from sat.files import read_text
from sat.formats import rttm
from sat.formats.ids import key_of
from sat.formats.spans import Span, Spans, is_time, read_spans
from sat.transcript import Turn

LONGEST_NAME = 4  # words
_TITLE = re.compile(r"speaker|spk|participant|(dr|mr|mrs|ms|prof)\.?", re.IGNORECASE)


@dataclass(frozen=True)
class Labels:
    turns: tuple[Turn, ...]
    unreadable: tuple[int, ...]  # line numbers


def read_labels(path: Path) -> Labels:
    """Every turn that can be read. Of a file of several recordings, those of the file's name."""
    table = _rttm_spans(path) or read_spans(path)
    recordings: dict[str, list[Turn]] = defaultdict(list)
    unreadable = list(table.unreadable)
    for span in _without_text(table.spans) if table.ragged else table.spans:
        # A time where the name should be means that the columns are not what they seem.
        name = " ".join(unicodedata.normalize("NFKC", span.label).casefold().split()).rstrip(".")
        if name and (name.isdecimal() or not is_time(name)) and span.end > span.start:
            recordings[span.recording].append(Turn(span.start, span.end, name))
        else:
            unreadable.append(span.line)
    own = key_of(recordings, path.stem)
    if own is None and len(recordings) > 1:
        raise SatError(f"{path}: has turns of {len(recordings)} recordings, none named {path.stem}")
    turns = next(iter(recordings.values()), []) if own is None else recordings[own]
    return Labels(tuple(turns), tuple(sorted(unreadable)))


def _rttm_spans(path: Path) -> Spans | None:
    spans, unreadable = [], []
    for number, line in enumerate(read_text(path).replace("\ufeff", "").split("\n"), 1):
        fields = line.split()
        try:
            recording, turn = rttm.parse_line(fields or [""], "")
            if turn.end > turn.start:
                spans.append(Span(number, turn.start, turn.end, turn.speaker, recording))
        except SatError:
            is_record = fields and not fields[0].startswith(("#", ";", *rttm.OTHER_TYPES))
            if is_record and (spans or fields[0] == "SPEAKER"):
                unreadable.append(number)
    return Spans(tuple(spans), tuple(unreadable), ragged=False) if spans else None


def _without_text(spans: Sequence[Span]) -> list[Span]:
    """Between spaces, all that follows the times is a name, unless it holds what was said."""
    labels = [span.label.split() for span in spans]
    if not any(map(_has_text, labels)):
        return list(spans)
    pairs = Counter(tuple(words[:2]) for words in labels if words)
    # A second word is a surname if, after that first word, each is capitalised and recurs.
    alone = {pair[0] for pair, count in pairs.items() if count < 2 or not pair[-1].istitle()}
    lengths = (1 if w and w[0] in alone and not _TITLE.fullmatch(w[0]) else 2 for w in labels)
    return [
        replace(span, label=" ".join(words[:length]).rstrip(":"))
        for span, words, length in zip(spans, labels, lengths, strict=True)
    ]


def _has_text(words: Sequence[str]) -> bool:
    if len(words) < 2:
        return False
    is_prose = words[-1].islower() and not words[0].islower() and not _TITLE.fullmatch(words[-2])
    return (
        len(words) > LONGEST_NAME
        or is_prose
        or bool(re.search(r"[?!]$|\w\w\w\.$|\d\.\d", words[-1]))
    )
