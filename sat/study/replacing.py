"""`sat.replace`: mend misheard words in stored transcripts."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from sat.study import lists, saving
from sat.study.folders import Paths, find
from sat.study.phrases import Entry, Phrases, tokens
from sat.study.rewriting import rewrite


@dataclasses.dataclass(frozen=True)
class Replaced:
    counts: Mapping[Path, Mapping[tuple[str, str], int]]  # by transcript, then by old and new text
    unused: tuple[str, ...]  # listed, but changed nowhere
    files: tuple[Path, ...]  # written


def replace(paths: Paths, replacements: lists.Listed, *, dry_run: bool = False) -> Replaced:
    """Replace whole words and phrases in each transcript and its exports, all or none.

    `replacements` is a two-column table, or a mapping from old text to new. Times and speakers
    stay. Each transcript that changes is copied first. `dry_run` only counts.
    """
    listed = lists.read(replacements, "replacements")
    phrases = Phrases([*listed.entries, *_already_right(listed.entries)])
    counts: dict[Path, Counter[Entry]] = {}
    changes = []
    for stored in find(paths):
        loaded = saving.load(stored.path)
        before = loaded.transcript
        listed.check_titles(before.text)
        words, used = rewrite(before.words, phrases, before.language)
        if used:
            counts[stored.path] = used
            after = dataclasses.replace(before, words=words)
            changes.append(saving.Change(loaded, after, lossy=True))
    seen = set[Entry]().union(*counts.values())
    return Replaced(
        {file: {(e.old, e.new): n for e, n in used.items()} for file, used in counts.items()},
        tuple(entry.old for entry in listed.entries if not entry.keeps and entry not in seen),
        () if dry_run else tuple(saving.save(changes)),
    )


def _already_right(entries: Iterable[Entry]) -> list[Entry]:
    """With Berg to become Anna Berg, the Berg of Anna Berg stays, so a second run does nothing."""
    return [
        Entry(entry.new, entry.new)
        for entry in entries
        if len(tokens(entry.new)) > len(tokens(entry.old)) and any(Phrases([entry]).find(entry.new))
    ]
