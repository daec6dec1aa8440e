"""What clean text adds to an export's time, and how search grows with a transcript.

    python -m benchmarks.cleaning FOLDER

The transcripts in the folder are put end to end, and repeated to make one hour and ten.
"""

import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import sat
from benchmarks.exports import cpu_seconds

ROUNDS = 3


def joined(folder: Path, hours: float) -> sat.Transcript:
    words: list[sat.Word] = []
    shift = 0.0
    for part in cycle(map(sat.load, sorted(folder.glob("*.json")))):
        words += (replace(w, start=w.start + shift, end=w.end + shift) for w in part.words)
        if (shift := shift + part.duration) >= hours * 3600:
            break
    return sat.Transcript(tuple(words), language="en").rounded()


def fastest(work: Callable[[], object]) -> float:
    return min(cpu_seconds(work) for _ in range(ROUNDS))


def command(path: Path, verbatim: bool) -> None:
    flags = ["-f", "txt", "-o", "-", *["--verbatim"] * verbatim]
    subprocess.run(
        [sys.executable, "-m", "sat", "export", path, *flags], check=True, capture_output=True
    )


def measure(transcript: sat.Transcript, path: Path) -> None:
    exports: dict[str, Callable[..., object]] = {
        "sat export -f txt": partial(command, transcript.write(path)),
        "load and render txt": lambda verbatim: sat.load(path).render("txt", verbatim=verbatim),
        **{f"render {name}": partial(transcript.render, name) for name in ("txt", "srt", "docx")},
    }
    for name, export in exports.items():
        clean, verbatim = (fastest(partial(export, verbatim=each)) for each in (False, True))
        print(f"{name}: {clean:.3f} s, {clean / verbatim - 1:+.0%} on verbatim")
    for text in ("pain", "have you been"):
        seconds = fastest(partial(sat.search, text, path))
        print(f"search for {text!r}: {1e6 * seconds / len(transcript.words):.1f} µs a word")


def main(folder: Path) -> None:
    with TemporaryDirectory() as scratch:
        for hours in (1, 10):
            print(f"{hours} h")
            measure(joined(folder, hours), Path(scratch, f"{hours}.json"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
