"""`sat.replace`: mend misheard words in stored transcripts."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from sat.store.writer import editing
from sat.study import lists
from sat.study.folders import Paths, find
from sat.study.rewriting import Place, rewrite
from sat.text.phrases import Entry, Phrases
from sat.text.tokens import tokens


@dataclasses.dataclass(frozen=True)
class Replaced:
    counts: Mapping[Path, Mapping[tuple[str, str], int]]  # by transcript, then by old and new text
    unused: tuple[str, ...]  # listed, but changed nowhere
    files: tuple[Path, ...]  # written
    places: Mapping[Path, tuple[Place, ...]]  # each change, with its sentence


def replace(paths: Paths, replacements: lists.Listed, *, dry_run: bool = False) -> Replaced:
    """Replace whole words and phrases in each transcript and its exports, all or none.

    `replacements` is a table, or a mapping from old text to new, in which "" deletes. Times and
    speakers stay. Each transcript that changes is copied first. `dry_run` writes nothing.
    """
    listed, files = lists.read(replacements, "replacements"), find(paths)
    listed.check_files(stored.place for stored in files)
    general = _phrases(listed.entries)
    places: dict[Path, tuple[Place, ...]] = {}
    with editing([] if dry_run else [stored.path for stored in files]) as edit:
        for stored in files:
            before, own = edit.load(stored.path), listed.own(stored.place)
            listed.check_titles(before.text)
            phrases = _phrases((dict(listed.entries) | own).items()) if own else general
            words, changed = rewrite(before.words, phrases, before.language, {}, confidence=1.0)
            if changed:
                places[stored.path] = tuple(changed)
            if changed and not dry_run:
                edit.save(stored.path, dataclasses.replace(before, words=words), backup=True)
    counts = {
        file: Counter((p.entry.old, p.entry.new) for p in own) for file, own in places.items()
    }
    used = {old for own in counts.values() for old, _ in own}
    unused = {old: None for old, new, _ in listed.rules if old != new and old not in used}
    return Replaced(counts, tuple(unused), tuple(edit.written), places)


def _phrases(pairs: Iterable[tuple[str, str]]) -> Phrases:
    """With Berg to become Anna Berg, the Berg of Anna Berg stays, so a second run does nothing."""
    entries = [Entry(*pair) for pair in pairs]
    already_right = [
        Entry(entry.new, entry.new)
        for entry in entries
        if len(tokens(entry.new)) > len(tokens(entry.old)) and any(Phrases([entry]).find(entry.new))
    ]
    return Phrases([*entries, *already_right])
