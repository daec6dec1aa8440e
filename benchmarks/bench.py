"""What every section shares: the chosen files and systems, and how a command is timed."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from benchmarks import environments
from benchmarks.results import Result
from benchmarks.sounds import seconds, write_wav
from sat.audio.folders import MEDIA_SUFFIXES

HERE = Path(__file__).parent
SAT = Path(sys.executable).with_name("sat")
CAMPPLUS = Path(os.environ.get("SAT_TEST_CAMPPLUS", Path.home() / ".cache/sat-dev/campplus.onnx"))
WARM_UP_SECONDS = 8

Command = Sequence[object]
Cost = dict[str, float]  # wall, cpu, megabytes


class Failed(Exception):
    """A system could not run. The other sections still do."""


@dataclass(frozen=True)
class Bench:
    shared: Path
    cache: Path
    campplus: Path
    threads: int
    patterns: dict[str, list[str]]  # for "files", "systems" and "cases"; none means all
    clip: float | None

    @property
    def work(self) -> Path:
        """Results and outputs. A trial on clips never mixes with the real ones."""
        return self.cache / (f"clip-{self.clip:g}" if self.clip else "full")

    @property
    def cores(self) -> list[int]:
        return sorted(os.sched_getaffinity(0))[: self.threads]

    @property
    def networks(self) -> dict[str, object]:
        """The `--embedder` of each of our systems."""
        return {"sat campplus": self.campplus, "sat builtin": "builtin"}

    def chosen(self, kind: str, names: Iterable[str]) -> list[str]:
        patterns = self.patterns[kind] or ["*"]
        return [name for name in names if any(fnmatch(name, each) for each in patterns)]

    def files(self, data_set: str, usual: Sequence[str] = ()) -> list[Path]:
        """A data set's recordings: those asked for, else the `usual` ones, else all."""
        paths = sorted((self.shared / "data" / data_set).iterdir())
        found = {path.stem: path for path in paths if path.suffix in MEDIA_SUFFIXES}
        names = self.chosen("files", found) if self.patterns["files"] else usual or found
        return [found[name] for name in names]

    def wavs(self, files: Iterable[Path]) -> list[Path]:
        """16 kHz mono copies, which every peer reads."""
        return [write_wav(f, self.work / "wav" / f"{f.stem}.wav", self.clip) for f in files]

    def outputs(self, *names: str) -> Path:
        return self.work.joinpath("out", *(name.replace(" ", "-") for name in names))

    def sat(self, verb: str, *options: object, threads: int = 0, format: str = "json") -> Command:
        return [SAT, verb, "--threads", threads or self.threads, "--format", format, *options]

    def peer(self, name: str, script: str, **settings: object) -> Command:
        python = environments.python(name, self.cache / "environments")
        job = json.dumps(settings | {"threads": self.threads}, default=str)
        return [python, HERE / "peers" / script, job]

    def warm_up(self, command: Command) -> float:
        """Download, convert, compile and fill the page cache before the clock runs.

        Returns the seconds that this took: on a second call, the cost of starting.
        """
        if self.clip:
            return 0.0
        sample = self.shared / "data" / "calls" / "CAR0001.mp3"
        wav = write_wav(sample, self.cache / "warm-up.wav", WARM_UP_SECONDS)
        with tempfile.TemporaryDirectory() as out:
            return self.time([*command, "--output", out, wav])["wall"]

    def process(
        self, names: tuple[str, str, str], command: Command, files: list[Path], state: str = ""
    ) -> Result:
        """Time one command over all the files. `names` are its section, system and case."""
        out = self.outputs(*names)
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir(parents=True)
        cost = self.time([*command, "--output", out, *files], state)
        stems, audio = [file.stem for file in files], sum(map(seconds, files))
        return Result(
            names[1], names[2], stems, audio, cost["wall"], cost["cpu"], cost["megabytes"]
        )

    def time(self, command: Command, state: str = "") -> Cost:
        """Unless a `state` folder is given, sat starts with none of its earlier work."""
        cores = ",".join(map(str, self.cores))
        stopwatch = [sys.executable, "-S", HERE / "stopwatch.py", cores, *command]
        # As a user would run it: the cores are limited, but no library is told about threads.
        env = {key: value for key, value in os.environ.items() if "_NUM_THREADS" not in key}
        env.pop("PYTHONDONTWRITEBYTECODE", None)  # Or every start would compile every import.
        with tempfile.TemporaryDirectory() as empty:
            env |= {"SAT_STATE": state or empty}
            done = subprocess.run(list(map(str, stopwatch)), env=env, capture_output=True)
        if done.returncode:
            said = done.stderr.decode(errors="replace")[-2000:]
            raise Failed(f"{command[0]} {command[1]} ended with {done.returncode}:\n{said}")
        return json.loads(done.stdout)
