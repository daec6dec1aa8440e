"""Other ways to type a dialogue, rewritten as `Name: text`. Each must hold for most of a text."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from sat.formats.imports.labels import first_label, looks_named

_LINE_NUMBER = re.compile(r"\s*(\d{1,6})[.)]?(?: +|$)")
_OTHER_LABELS = (
    re.compile(r"\s*([^\W\d][\w .]{0,30}):(?=[^\s\d/\u2060])"),  # I:text
    re.compile(r"\s*([A-Z]\d?)\.\s+"),  # Q. text
    re.compile(r"\s*\[([^\W\d][^\]]{0,40})\]\s+"),  # [Ann] text
    re.compile(r"\s*([^\W\d][\w .]{0,30}?) [-–—] "),  # Ann - text
)
_INNER_LABEL = re.compile(r"(?<=[.?!…]) +(?=([^\W\d]\w*(?: \w+)?): )")


def in_usual_form(lines: Sequence[str]) -> list[str]:
    return _with_inner_labels_parted(_with_colon_labels(_without_line_numbers(lines)))


def _without_line_numbers(lines: Sequence[str]) -> Sequence[str]:
    found = [_LINE_NUMBER.match(line) for line in lines]
    steps = sum(b - a == 1 for a, b in pairwise(int(number[1]) for number in found if number))
    if steps < max(2, len(lines) / 2):
        return lines
    return [line[n.end() :] if n else line for line, n in zip(lines, found, strict=True)]


def _with_colon_labels(lines: Sequence[str]) -> Sequence[str]:
    usual = sum(bool(first_label(line)) for line in lines)
    for pattern in _OTHER_LABELS:
        found = [pattern.match(line) for line in lines]
        names = Counter(label[1] for label in found if label and looks_named(label[1]))
        if names.total() > max(usual, len(lines) / 2, len(names)) and len(names) > 1:
            return [
                f"{label[1]}: {line[label.end() :]}" if label and label[1] in names else line
                for line, label in zip(lines, found, strict=True)
            ]
    return lines


def _with_inner_labels_parted(lines: Sequence[str]) -> list[str]:
    """A dialogue that runs on in one paragraph: `Ann: Is it? Bo: Yes.`"""
    counts = Counter(name for line in lines for name in _INNER_LABEL.findall(line))
    names = {name for name, count in counts.items() if count > 1 and looks_named(name)}
    if sum(counts[name] for name in names) <= max(len(lines), 2):
        return list(lines)
    parted = _INNER_LABEL.sub(lambda gap: "\n" if gap[1] in names else gap[0], "\n".join(lines))
    return parted.split("\n")
