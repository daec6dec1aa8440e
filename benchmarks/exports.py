"""How each export's CPU time grows from 1 to 10 hours: `python -m benchmarks.exports`.

The transcripts are made up: three people at 160 words a minute, with fillers and overlap.
"""

import json
import logging
import random
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import sat
from sat.formats import FORMATS

HOURS = (1, 10)
WORD_SECONDS = 0.3
COMMON = "the and in of to we I it was that so uh um,"


def conversation(hours: float) -> sat.Transcript:
    chance = random.Random(0)
    rare = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(3, 9))) for _ in range(5000)]
    vocabulary = rare + COMMON.split() * 300
    words: list[sat.Word] = []
    turns: list[sat.Turn] = []
    free, now = dict.fromkeys("123", 0.0), 0.0
    while now < hours * 3600:
        speaker = chance.choice("123")
        start = now = max(now + chance.uniform(-1, 3), free[speaker])
        for _ in range(chance.randint(1, 3)):
            texts = chance.choices(vocabulary, k=chance.randint(1, 18))
            for text in (" ".join(texts).capitalize() + ".").split():
                words.append(sat.Word(f" {text}", now, now + WORD_SECONDS, speaker, 0.9, 0.99))
                now += WORD_SECONDS
        turns.append(sat.Turn(start, now, speaker))
        free[speaker] = now
    words.sort(key=lambda word: word.start)
    return sat.Transcript(tuple(words), tuple(turns), "en", id="talk").rounded()


def cpu_seconds(work: Callable[[], object]) -> float:
    """Of this process and its children together."""

    def spent() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    before = spent()
    work()
    return spent() - before


def measure(hours: float, folder: Path) -> dict[str, float]:
    transcript = conversation(hours)
    path = transcript.write(folder / f"{hours}.json")
    command = [
        sys.executable,
        "-m",
        "sat",
        "export",
        path,
        "-f",
        ",".join(FORMATS),
        "-o",
        folder / "out",
    ]
    work: dict[str, Callable[[], object]] = {
        "json.load": lambda: json.loads(path.read_bytes()),
        "sat.load": partial(sat.load, path),
        **{format: partial(transcript.render, format) for format in FORMATS},
        "sat export, all": partial(subprocess.run, command, check=True, capture_output=True),
    }
    return {name: cpu_seconds(each) for name, each in work.items()}


def main() -> None:
    logging.getLogger("sat").setLevel(logging.ERROR)  # The pages have no sound, and would say so.
    for format in FORMATS:  # Load each one's code first.
        conversation(0.01).render(format)
    with TemporaryDirectory() as folder:
        short, long = (measure(hours, Path(folder)) for hours in HOURS)
    print("| CPU seconds | 1 h | 10 h | 10 h / 1 h | 10 h / `json.load` |")
    print("| --- | --- | --- | --- | --- |")
    for name, seconds in long.items():
        ratios = f"{seconds / short[name]:.1f} | {seconds / long['json.load']:.1f}"
        print(f"| {name} | {short[name]:.3f} | {seconds:.2f} | {ratios} |")


if __name__ == "__main__":
    main()
