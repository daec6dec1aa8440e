"""Long jobs and archives at full size: kills at random moments, and a folder here and on Ray.

    python benchmarks/endurance.py [kills] [archive]

It needs only the example recording, Whisper tiny and, for the second half of `archive`, Ray.
The tests run the same functions at a small size.
"""

import argparse
import json
import os
import random
import secrets
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from glob import glob
from pathlib import Path

import numpy as np
import psutil
from huggingface_hub.constants import HF_HUB_CACHE
from scipy.io import wavfile

from kaldi_stage.types import RATE
from sat.audio import open_recording
from sat.models import store

EXAMPLE = Path(__file__).resolve().parent.parent / "examples" / "conversation.opus"
SIGNALS = (signal.SIGKILL, signal.SIGKILL, signal.SIGINT, signal.SIGTERM)
# Ray on the loopback interface alone, for this process's children alone.
RAY_ENVIRONMENT = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(),
}
RAY_HEAD = """
import sys, ray
head = ray.init("local", num_cpus=2, num_gpus=0, include_dashboard=False,
                object_store_memory=10**8, _node_ip_address="127.0.0.1", _temp_dir=sys.argv[1])
print(head.address_info["gcs_address"], flush=True)
sys.stdin.read()
"""


@dataclass(frozen=True)
class Ended:
    code: int
    cpu: float  # seconds
    stderr: str


def transcribe(
    source: Path, work: Path, *flags: str, watch: Callable[[psutil.Process], object] = id
) -> Ended:
    """Run the command with its outputs and state under `work`, calling `watch` as it goes."""
    command = ["transcribe", str(source), "-o", str(work / "out"), "--model", "tiny", *flags]
    environment = os.environ | RAY_ENVIRONMENT | {"SAT_STATE": str(work / "state")}
    work.mkdir(parents=True, exist_ok=True)
    cpu = 0.0
    with tempfile.TemporaryFile("w+") as stderr:
        child = psutil.Popen(
            [sys.executable, "-m", "sat", *command], cwd=work.parent, env=environment, stderr=stderr
        )
        while child.poll() is None:
            with suppress(psutil.NoSuchProcess):
                cpu = _cpu(child)
                watch(child)
            time.sleep(0.05)
        stderr.seek(0)
        return Ended(child.returncode, cpu, stderr.read())


def _cpu(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system


def outputs(work: Path) -> dict[str, object]:
    """The content of each transcript file, timings aside."""
    found: dict[str, object] = {}
    for path in sorted((work / "out").rglob("[!.]*")):
        name = str(path.relative_to(work / "out"))
        if path.suffix == ".json":
            found[name] = document = json.loads(path.read_bytes())
            del document["run"]["seconds"]
        elif path.suffix in (".srt", ".rttm"):
            found[name] = path.read_bytes()
    return found


def kills(source: Path, work: Path, count: int, seed: int = 0) -> Iterator[tuple[int, float, bool]]:
    """For each kill: the exit status, the CPU seconds done twice, and whether the result is right.

    Moments are drawn over the CPU time of a whole run after its start-up, whatever the load.
    """
    starting = [0.0]

    def note_start(child: psutil.Process) -> None:
        if not (work / "whole" / "state").exists():
            starting[0] = _cpu(child)

    whole = transcribe(source, work / "whole", watch=note_start)
    assert whole.code == 0, whole.stderr
    chance = random.Random(seed)
    for trial in range(count):
        folder, moment = work / str(trial), chance.uniform(starting[0], whole.cpu)
        stopped = transcribe(source, folder, watch=_killer(moment, SIGNALS[trial % len(SIGNALS)]))
        expected = outputs(work / "whole")
        no_part_files = all(expected[name] == content for name, content in outputs(folder).items())
        resumed = transcribe(source, folder)
        right = no_part_files and resumed.code == 0 and outputs(folder) == expected
        quiet = "Traceback" not in stopped.stderr + resumed.stderr
        yield stopped.code, stopped.cpu + resumed.cpu - whole.cpu, right and quiet


def _killer(moment: float, number: int) -> Callable[[psutil.Process], None]:
    unsent = [number]

    def watch(child: psutil.Process) -> None:
        if unsent and _cpu(child) >= moment:
            child.send_signal(unsent.pop())

    return watch


def make_archive(folder: Path, count: int, bad: int, seed: int = 0) -> set[Path]:
    """Clips of 2 to 3 s from the example, in subfolders that repeat names. Gives the bad files."""
    with open_recording(EXAMPLE) as recording:
        samples = recording.samples[:]
    chance = random.Random(seed)
    paths = [folder / f"day {i % 4}" / f"clip-{i // 4}.wav" for i in range(count)]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        start = chance.randrange(len(samples) - 3 * RATE)
        clip = samples[start : start + chance.randrange(2 * RATE, 3 * RATE)]
        wavfile.write(path, RATE, (clip * 30_000).astype(np.int16))
    broken = chance.sample(paths, bad)
    for index, path in enumerate(broken):
        path.write_bytes((b"", b"These are notes.\n", path.read_bytes()[:20])[index % 3])
    return set(broken)


def failures(work: Path) -> set[Path]:
    rows = map(json.loads, (work / "out" / "report.jsonl").read_text().splitlines())
    return {work.parent / row["file"] for row in rows if row["status"] == "failed"}


@contextmanager
def ray_cluster() -> Iterator[tuple[str, psutil.Process]]:
    """The address of a cluster of two CPUs on this machine, and the parent of its processes."""
    with tempfile.TemporaryDirectory(dir="/tmp") as home:  # Socket paths must be short.
        # Without this file a head node asks cloud metadata services where it is, even with usage
        # reporting off.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        caches = {"HF_HUB_CACHE": HF_HUB_CACHE, "SAT_MODELS": str(store.root())}
        own = {"HOME": home, "SAT_STATE": f"{home}/state"}
        with subprocess.Popen(
            [sys.executable, "-c", RAY_HEAD, home],
            env=os.environ | RAY_ENVIRONMENT | caches | own,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as head:
            assert head.stdout
            address = head.stdout.readline().strip()
            assert address.startswith("127.0.0.1:"), "Ray did not start"
            yield address, psutil.Process(head.pid)


def busy_actors(head: psutil.Process) -> list[psutil.Process]:
    found = []
    for child in head.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if "ray::Worker.process" in child.cmdline()[:1]:
                found.append(child)
    return found


class Observer:
    """Notes the largest process's memory by the number of finished files, and may kill an actor."""

    def __init__(self, work: Path, head: psutil.Process | None = None, kill_at: int = 0) -> None:
        self._work, self._head, self._kill_at = work, head, kill_at
        self.megabytes: dict[int, float] = {}
        self.killed = False

    def __call__(self, child: psutil.Process) -> None:
        # Unlike rglob, this skips the hidden folders in which files are staged, which come and go.
        done = len(glob("**/*.srt", root_dir=self._work / "out", recursive=True))  # noqa: PTH207
        actors = busy_actors(self._head) if self._head else []
        size = max(process.memory_info().rss for process in [child, *actors]) / 1e6
        self.megabytes[done] = max(size, self.megabytes.get(done, 0))
        if actors and done >= self._kill_at and not self.killed:
            actors[0].kill()
            self.killed = True
        if done > 10:
            time.sleep(0.5)

    def peaks(self, parts: int = 4) -> list[int]:
        """The most memory in each successive part of the job."""
        span = max(self.megabytes) + 1
        sizes = [
            [mb for n, mb in self.megabytes.items() if n * parts // span == i] for i in range(parts)
        ]
        return [round(max(part, default=0)) for part in sizes]


def report_kills(work: Path) -> bool:
    trials = list(kills(EXAMPLE, work, 20))
    right, cut = sum(ok for *_, ok in trials), sum(code != 0 for code, *_ in trials)
    print(f"kills: {right} of {len(trials)} identical after resuming ({cut} stopped mid-run);")
    print(f"  at most {max(t[1] for t in trials):.1f} CPU s done twice, start-up included")
    return right == len(trials)


def report_archive(work: Path, count: int = 200, bad: int = 10) -> bool:
    broken = make_archive(work / "archive", count, bad)

    def run(name: str, head: psutil.Process | None, *flags: str) -> bool:
        observer = Observer(work / name, head, kill_at=count // 8)
        ended = transcribe(work / "archive", work / name, *flags, watch=observer)
        named = failures(work / name) == broken and all(str(p) in ended.stderr for p in broken)
        written = len(outputs(work / name)) // 3
        print(f"{name}: exit {ended.code}, {written} written, the {bad} bad ones named: {named};")
        print(
            f"  peak MB by quarter {observer.peaks()}; worker killed: {observer.killed}", flush=True
        )
        return named and ended.code == 3 and written == count - bad

    right = run("local", None)
    with ray_cluster() as (address, head):
        right &= run("ray", head, "--ray", address, "--threads", "1")
    same = outputs(work / "local") == outputs(work / "ray")
    print(f"local and Ray transcripts identical: {same}")
    return right and same


def main() -> None:
    reports = {"kills": report_kills, "archive": report_archive}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="kills|archive", default=list(reports))
    with tempfile.TemporaryDirectory() as work:
        passed = [reports[part](Path(work, part)) for part in parser.parse_args().parts]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
