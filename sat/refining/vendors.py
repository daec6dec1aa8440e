"""Putting refined speakers back into another tool's JSON, in that tool's own shape."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from sat.formats.imports.labels import visible
from sat.formats.imports.spelling import split_words
from sat.formats.imports.vendors import field
from sat.transcript import Word

SPEAKER = ("speaker", "speaker_id", "speaker_label")
START, END = ("start", "start_time", "timestamp"), ("end", "end_time")
TEXT = ("punctuated_word", "word", "text", "transcript")
PARTS = ("words", "items")

Json = dict[str, Any]


def with_speakers(document: Any, before: Sequence[Word], after: Sequence[Word]) -> Any:
    """A copy of the document that `before` was read from, with the speakers of `after`.

    Tools list a word in several places, and each is changed. A segment or utterance in which a
    word has moved is split at each change of speaker.
    """
    return _Rewriter(document, before, after).rewrite(document)


class _Rewriter:
    def __init__(self, document: Any, before: Sequence[Word], after: Sequence[Word]) -> None:
        self.before, self.after, self.last = before, after, -1
        named = [(key, node[key]) for node in _objects(document) for key in _keys(node, SPEAKER)]
        self.key = named[0][0]
        self.labels = {visible(str(label)): label for _, label in named}  # Deepgram's are numbers.
        latest = max(_start(node) or 0 for node in _objects(document))
        self.per_second = 1000 if latest > 100 * max(word.end for word in before) else 1
        self.starting: dict[int, list[int]] = defaultdict(list)  # By the millisecond.
        for at, word in enumerate(before):
            self.starting[round(word.start * 1000)].append(at)

    def rewrite(self, node: Any) -> Any:
        if isinstance(node, list):
            return [piece for item in node for piece in self._pieces(item)]
        if isinstance(node, dict):
            return {key: self.rewrite(value) for key, value in node.items()}
        return node

    def _pieces(self, node: Any) -> list[Any]:
        if not isinstance(node, dict):
            return [self.rewrite(node)]
        if node.get("type") == "punctuation" and self.key in node:  # Amazon's goes with its word.
            name = self.after[max(self.last, 0)].speaker
            return [node | {self.key: self.labels.get(name or "", node[self.key])}]
        parts = field(node, *PARTS)
        if parts and all(isinstance(part, dict) for part in parts):
            return self._segment(node, _keys(node, PARTS)[0])
        if not parts and (found := self._find(node)) is not None:
            return self._words(node, found)
        return [self.rewrite(node)]

    def _find(self, node: Json) -> int | None:
        """The first word of an object that is one word, or a segment with no list of them."""
        start, text = _start(node), str(field(node, *TEXT) or "")
        if start is None:  # WhisperX leaves numbers untimed.
            near = [self.last + 1] if "word" in node and self.last + 1 < len(self.before) else []
        else:
            near = self.starting.get(round(start * 1000 / self.per_second), [])
        label = field(node, *SPEAKER)
        own = [at for at in near if label is None or self.before[at].speaker == visible(str(label))]
        own.sort(key=lambda at: (self.before[at].text.strip() not in text, at != self.last + 1))
        self.last = own[0] if own else self.last
        return own[0] if own and (text or label is not None) else None

    def _words(self, node: Json, first: int) -> list[Json]:
        count = len(split_words(field(node, *TEXT) or "")) if self.before[first].estimated else 1
        span = slice(first, first + max(count, 1))
        self.last = span.stop - 1
        if [w.speaker for w in self.before[span]] == [w.speaker for w in self.after[span]]:
            return [node]
        runs = [list(run) for _, run in groupby(self.after[span], lambda word: word.speaker)]
        if len(runs) == 1:
            return [node | {self.key: self.labels[str(runs[0][0].speaker)]}]
        return [
            _changed(node, "".join(word.text for word in run), run[0].start, run[-1].end)
            | {self.key: self.labels[str(run[0].speaker)]}
            for run in runs
        ]

    def _segment(self, node: Json, key: str) -> list[Json]:
        given = label = field(node, *SPEAKER)
        runs = []
        for part in node[key]:
            given = part.get(self.key, given)  # A word with no speaker has the last one's.
            runs += [(new.get(self.key, given), new) for new in self._pieces(part)]
        parts = [part for _, part in runs]
        if parts == node[key] or label is None:
            return [node | {key: parts}]
        pieces = []
        for speaker, run in groupby(runs, lambda pair: pair[0]):
            own = [part for _, part in run]
            text = "".join(field(part, *TEXT) or "" for part in own)
            if not any(map(str.isspace, text)) and len(split_words(text)) == 1:
                text = " ".join(field(part, *TEXT) or "" for part in own)
            start = next(filter(_is_given, (field(part, *START) for part in own)), None)
            end = next(filter(_is_given, (field(part, *END) for part in own[::-1])), None)
            pieces.append(_changed(node, text, start, end) | {key: own, self.key: speaker})
        return pieces


def _changed(node: Json, text: str, start: object, end: object) -> Json:
    """The segment with another text and other times, where it has such fields."""
    opening = " " * str(field(node, *TEXT)).startswith(" ")
    values = ((TEXT, opening + text.strip()), (START[:2], start), (END, end))
    changes = {key: new for keys, new in values for key in _keys(node, keys) if new is not None}
    return node | changes


def _is_given(value: object) -> bool:
    return value is not None


def _keys(node: Json, keys: Sequence[str]) -> list[str]:
    return [key for key in keys if node.get(key) is not None]


def _start(node: Json) -> float | None:
    start = field(node, *START)
    try:
        return float(start[0] if isinstance(start, list) else start)
    except (TypeError, ValueError, IndexError):
        return None


def _objects(node: Any) -> Iterator[Json]:
    if isinstance(node, dict):
        yield node
    if isinstance(node, dict | list):
        for value in node.values() if isinstance(node, dict) else node:
            yield from _objects(value)
