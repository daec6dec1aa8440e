"""How the commands on finished transcripts scale, as commands and through the library.

    python -m benchmarks.study

The transcripts are generated: 9,000 words an hour from two speakers, with a vocabulary that follows
Zipf's law. Every figure is CPU seconds, and a command's include starting Python. Those for growth
are the least of three runs.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir
from itertools import accumulate
from pathlib import Path

import sat
from sat import Transcript, Turn, Word

WORDS_AN_HOUR = 9_000
NAMES = {
    f"Name{letter}{other}": f"P{letter}{other}" for letter in "abcdefghij" for other in "klmno"
}
Job = tuple[Callable[[], object], list[str]]  # the library's call, and the command's arguments


def generated(hours: int) -> Transcript:
    rng = random.Random(0)
    made_up = ["".join(rng.choices("abcdefgilmnoprsuw", k=rng.randint(2, 9))) for _ in range(8_000)]
    vocabulary = ["the", *made_up[:300], *NAMES, *made_up[300:]]
    weights = list(accumulate(1 / rank for rank in range(2, len(vocabulary) + 2)))
    words, turns, speaker, began = [], [], "1", 0.0
    for n, text in enumerate(rng.choices(vocabulary, cum_weights=weights, k=hours * WORDS_AN_HOUR)):
        start, ends = n * 3600 / WORDS_AN_HOUR, rng.random() < 1 / 12
        words.append(Word(f" {text}{'.' * ends}", start, start + 0.3, speaker, rng.random(), 0.99))
        if ends and rng.random() < 1 / 3:
            turns.append(Turn(began, start + 0.3, speaker))
            speaker, began = "2" if speaker == "1" else "1", start + 0.4
    return Transcript(tuple(words), tuple(turns), "en")


def seconds(work: Callable[[], object]) -> float:
    before = sum(os.times()[:4])
    work()
    return sum(os.times()[:4]) - before


def command(arguments: list[str]) -> Callable[[], object]:
    line = [sys.executable, "-m", "sat", *arguments]
    quiet = subprocess.DEVNULL
    return lambda: subprocess.run(line, check=True, stdout=quiet, stderr=quiet)


def jobs(formats: str) -> dict[str, Job]:
    """In an order in which each has work to do: `rename` finds the exports, `replace` its names."""
    return {
        "search": (lambda: sat.search("the", "in"), ["search", "the", "in"]),
        "stats": (lambda: sat.stats("in"), ["stats", "in"]),
        "pseudonymise": (
            lambda: sat.pseudonymise("in", "list.csv", "out"),
            ["pseudonymise", "in", "--list", "list.csv", "-o", "out"],
        ),
        "replace": (lambda: sat.replace("in", "list.csv"), ["replace", "in", "--list", "list.csv"]),
        "export": (
            lambda: sat.export("in/a.json", formats),
            ["export", "in/a.json", "--format", formats],
        ),
        "rename": (lambda: sat.rename("in", {"1": "Host"}), ["rename", "in", "1=Host"]),
    }


def timed(stored: bytes, formats: str, as_command: bool) -> dict[str, float]:
    for folder in "in", "out":
        shutil.rmtree(folder, ignore_errors=True)
    Path("in").mkdir()
    Path("in/a.json").write_bytes(stored)
    return {
        name: seconds(command(arguments) if as_command else call)
        for name, (call, arguments) in jobs(formats).items()
    }


def growth(hour: bytes, formats: str) -> None:
    long = generated(10).render("json")
    timed(Transcript(generated(1).words[:500]).render("json"), formats, False)  # Loads the code.
    for way in "library", "command":
        runs = [[timed(each, formats, way == "command") for each in (hour, long)] for _ in range(3)]
        one, ten = (
            {name: min(run[name] for run in own) for name in own[0]}
            for own in zip(*runs, strict=True)
        )
        print(f"\n{way:<14}{'1 h':>8}{'10 h':>8}  ratio (10 is linear)")
        for name in one:
            print(
                f"{name:<14}{one[name]:8.2f}{ten[name]:8.2f}{ten[name] / max(one[name], 0.01):7.1f}"
            )
        print(f"rename / export of {formats}, 10 h: {ten['rename'] / ten['export']:.2f}")


def searches(hour: bytes) -> None:
    Path("many").mkdir()
    files = [Path(f"many/{number}.json") for number in range(100)]
    for file in files:
        file.write_bytes(hour)

    def load() -> None:
        for file in files:
            with file.open(encoding="utf-8") as stream:
                json.load(stream)

    base = seconds(load)
    print(f"\n100 hours: json.load {base:.2f}")
    for text in "Nameak", "the":
        found: list[object] = []
        library = seconds(lambda: found.extend(sat.search(text, "many")))  # noqa: B023
        whole = seconds(command(["search", text, "many"]))
        print(
            f"search, {len(found):,} sentences found: library {library:.2f} ({library / base:.2f}"
            f" times), command {whole:.2f} ({whole / base:.2f} times)"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--format", default="json,srt,txt,docx", help="for export and rename")
    parser.add_argument("--only", choices=["growth", "search"])
    options = parser.parse_args()
    hour = generated(1).render("json")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["SAT_STATE"] = str(Path("state").absolute())
        Path("list.csv").write_text("".join(f"{old},{new}\n" for old, new in NAMES.items()))
        if options.only != "search":
            growth(hour, options.format)
        if options.only != "growth":
            searches(hour)


if __name__ == "__main__":
    main()
