"""`sat live` on the start of a call, fed through a pipe at speaking pace.

    python -m benchmarks.live
    python -m benchmarks.live --seconds 45 --after 3600

A word's delays count from when its end went into the pipe. It first shows when an event has it
as it will finally be spelt. With `--after`, the same session then takes that many seconds of the
other calls as fast as it can, and hears the same start again at speaking pace. `--peer` names a
Python that has whisperlivekit 0.2.26, which then hears the call too, with Whisper base.
"""

import argparse
import json
import re
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from rapidfuzz.distance import Levenshtein

import sat
from kaldi_stage.types import RATE, Floats
from sat.audio import open_recording
from sat.models.checkpoints import locate
from sat.models.conversion import converted
from sat.words.live import same_word

CALL = Path(__file__).resolve().parents[2] / "shared" / "data" / "calls" / "CAR0001.mp3"
PEER = Path(__file__).parent / "peers" / "run_whisperlivekit.py"
BLOCK = RATE // 20  # samples
SILENCE = np.zeros(4 * RATE, np.float32)  # after the talk, so that the last words settle unhurried

Log = list[tuple[float, sat.Event]]  # each with the time at which it came


@dataclass(frozen=True)
class Stretch:
    """Seconds of the session that were fed at speaking pace."""

    start: float
    end: float
    origin: float  # the clock's time that stands for the session's time 0
    megabytes: float
    cores: float


class Session:
    def __init__(self, *command: str | Path) -> None:
        self.process = psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.log: Log = []
        self.seconds = self._shown = 0.0
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    def speak(self, samples: Floats) -> Stretch:
        start, origin = self.seconds, time.monotonic() - self.seconds
        busy, most = sum(self.process.cpu_times()[:2]), 0
        for first in range(0, len(samples), BLOCK):
            time.sleep(max(0, origin + self.seconds + BLOCK / RATE - time.monotonic()))
            self._feed(samples[first : first + BLOCK])
            most = max(most, self.process.memory_info().rss)
        cores = (sum(self.process.cpu_times()[:2]) - busy) / (self.seconds - start)
        return Stretch(start, self.seconds, origin, most / 1e6, cores)

    def hurry(self, samples: Floats) -> None:
        """Returns when the words have caught up, so `samples` must end in talk."""
        self._feed(samples)
        while self._shown < self.seconds - 5 and self.process.poll() is None:
            time.sleep(0.2)

    def words(self) -> tuple[sat.Word, ...]:
        return tuple(w for _, event in self.log if event.type == "final" for w in event.words)

    def end(self, wait: bool) -> None:
        self.process.stdin.close() if wait else self.process.kill()
        self._reader.join()
        self.process.wait()

    def _feed(self, samples: Floats) -> None:
        self.process.stdin.write((samples.clip(-1, 1) * 32767).astype("<i2").tobytes())
        self.process.stdin.flush()
        self.seconds += len(samples) / RATE

    def _read(self) -> None:
        for line in self.process.stdout:
            event = json.loads(line)
            words = tuple(sat.Word(**word) for word in event["words"])
            self.log.append((time.monotonic(), sat.Event(event["type"], words)))
            self._shown = max([self._shown, *(word.end for word in words)])


def delays(log: Log, start: float, end: float, origin: float) -> Floats:
    """[words, 2]: the seconds from each final word's end until it shows, and until it is final."""
    found = []
    for index, (at, event) in enumerate(log):
        for word in event.words if event.type == "final" else ():
            if start <= word.start < end and re.search(r"\w", word.text):
                earlier = log[max(0, index - 40) : index]
                shown = [t for t, other in earlier if any(same_word(word, w) for w in other.words)]
                found.append(np.array([min([at, *shown]), at]) - origin - word.end)
    return np.array(found)


def reference_for(call: Path, offline: sat.Transcript, folder: Path) -> Path:
    """The references have no times, so cut one where it best fits the offline transcript."""

    def bare(text: str) -> str:
        return re.sub(r"\W", "", text).lower()

    rows = [line.split() for line in call.with_suffix(".stm").read_text("utf-8").splitlines()]
    said = [(row[2], word) for row in rows for word in row[5:]]
    ours, theirs = [bare(w.text) for w in offline.words], [bare(word) for _, word in said]
    cut = min(range(len(said) + 1), key=lambda n: (Levenshtein.distance(ours, theirs[:n]), -n))
    lines = [f"call 1 {who} 0 {offline.duration} {word}\n" for who, word in said[:cut]]
    (file := folder / "reference.stm").write_text("".join(lines), "utf-8")
    return file


def errors(reference: Path, transcript: sat.Transcript) -> str:
    report = sat.evaluate(reference, replace(transcript, id="call"), skip_fillers=True)
    wer, wder = (100 * report.counts(name).rate for name in ("wer", "wder"))
    speakers = len({word.speaker for word in transcript.words})
    return f"WER {wer:.1f}, WDER {wder:.1f}, {speakers} speakers"


def others(call: Path, seconds: float) -> Iterator[Floats]:
    left = round(seconds * RATE)
    for path in cycle(sorted(set(call.parent.glob(f"*{call.suffix}")) - {call})):
        with open_recording(path) as recording:
            yield (samples := recording.samples[:left])
        if not (left := left - len(samples)):
            return


def show(system: str, session: Session, stretch: Stretch) -> None:
    late = delays(session.log, stretch.start, stretch.end, stretch.origin)
    times = " | ".join(f"{t:.2f} s" for t in np.percentile(late, [50, 90], axis=0).T.ravel())
    cost = f"{stretch.cores:.2f} | {stretch.megabytes:.0f} MB"
    print(
        f"| {system} | {stretch.start / 60:.0f} min | {len(late)} | {times} | {cost} |", flush=True
    )


def run_peer(python: Path, talk: Floats) -> tuple[sat.Word, ...]:
    """Its loading isn't counted."""
    base = locate("base")
    session = Session(python, PEER, converted(base), base.tokenizer().parent)
    while not session.log and session.process.poll() is None:
        time.sleep(0.2)
    stretch = session.speak(np.r_[talk, SILENCE])
    session.end(wait=True)
    show("WhisperLiveKit", session, stretch)
    return tuple(replace(word, speaker="1") for word in session.words())


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.live", description=__doc__)
    parser.add_argument("--call", type=Path, default=CALL)
    parser.add_argument("--seconds", type=float, default=150, help="of the call (default: 150)")
    parser.add_argument("--after", type=float, metavar="SECONDS")
    parser.add_argument("--peer", type=Path, metavar="PYTHON")
    args, flags = parser.parse_known_args()  # The rest, such as --model, go to `sat live`.
    with open_recording(args.call) as recording:
        talk = recording.samples[: round(args.seconds * RATE)]
    print("| System | From | Words | First shown | 90% | Final | 90% | Cores busy | Memory |")
    print("| --- " * 9 + "|")
    with TemporaryDirectory() as folder:
        command = (
            sys.executable,
            "-m",
            "sat",
            "live",
            "-",
            f"--raw={RATE}",
            "--jsonl",
            "--threads=2",
        )
        session = Session(*command, "--name=call", "--no-state", "-o", folder, *flags)
        first = session.speak(np.r_[talk, SILENCE])
        if args.after:
            session.hurry(np.concatenate([*others(args.call, args.after), talk[: 20 * RATE]]))
            show("sat", session, first)
            again = session.speak(np.r_[SILENCE, talk, SILENCE])
            session.hurry(talk[: 20 * RATE])  # so that no late word goes uncounted
            session.end(wait=False)
            return show("sat", session, again)
        session.end(wait=True)
        show("sat", session, first)
        offline = sat.load(Path(folder, "call.json"))
        heard = {"sat offline": offline.words, "sat live": session.words()}
        if args.peer:
            heard["WhisperLiveKit, with no speakers"] = run_peer(args.peer, talk)
        reference = reference_for(args.call, offline, Path(folder))
        for system, words in heard.items():
            print(f"\n{system}: {errors(reference, replace(offline, words=words, turns=()))}")


if __name__ == "__main__":
    main()
