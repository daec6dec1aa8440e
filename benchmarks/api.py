"""What the API costs beside a warm `Pipeline`, with eight clients, and over many requests.

    python -m benchmarks.api

The clips are ten seconds each of one call. Requests go through OpenAI's own client.
"""

import argparse
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import openai
import psutil

import sat
from kaldi_stage.types import RATE
from sat.audio import open_recording
from sat.audio.spool import Spool
from sat.runtime.memory import keep_freed_memory

CALL = Path(__file__).resolve().parents[2] / "shared" / "data" / "calls" / "CAR0001.mp3"
CLIENTS = 8
SECONDS = 10
KEY = "benchmark"


def write_clips(call: Path, folder: Path) -> list[Path]:
    with open_recording(call) as recording:
        for index in range(CLIENTS):
            spool = Spool(folder / f"{index}.wav")
            spool.append(recording.samples[index * SECONDS * RATE : (index + 1) * SECONDS * RATE])
            spool.close()
    return sorted(folder.glob("*.wav"))


@contextmanager
def serving(folder: Path, setup: dict[str, Any]) -> Iterator[tuple[openai.OpenAI, psutil.Process]]:
    flags = [f"--{name}={value}" for name, value in setup.items()]
    command = [sys.executable, "-m", "sat", "serve", str(folder), "--port=0", "--no-browser"]
    env = os.environ | {"SAT_API_KEY": KEY, "XDG_DATA_HOME": str(folder / ".data")}
    with subprocess.Popen([*command, *flags], stderr=subprocess.PIPE, text=True, env=env) as server:
        try:
            assert server.stderr
            url = next(m[0] for line in server.stderr if (m := re.search(r"http://\S+?/", line)))
            client = openai.OpenAI(base_url=f"{url}v1", api_key=KEY, max_retries=0)
            yield client, psutil.Process(server.pid)
        finally:
            server.terminate()


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def measure(clips: Sequence[Path], folder: Path, setup: dict[str, Any], requests: int) -> None:
    pipeline = sat.Pipeline(state=False, **setup)
    with serving(folder, setup) as (client, server), ThreadPoolExecutor(CLIENTS) as clients:

        def ask(clip: Path) -> dict[str, Any]:
            return client.audio.transcriptions.create(
                file=clip, model="gpt-4o-transcribe-diarize", response_format="diarized_json"
            ).to_dict()

        pipeline.transcribe(clips[0]), ask(clips[0])
        direct, alone, answers = [], [], {}
        for clip in 2 * [*clips]:
            direct.append(timed(lambda clip=clip: pipeline.transcribe(clip))[0])
            seconds, answers[clip] = timed(lambda clip=clip: ask(clip))
            alone.append(seconds)
        ratio = median(ours / theirs for ours, theirs in zip(alone, direct, strict=True))
        print(f"A {SECONDS} s clip: {median(alone):.2f} s by the API, {median(direct):.2f} s by a")
        print(f"warm Pipeline; the median ratio of {len(alone)} pairs is {ratio:.2f}.")

        queue, same, megabytes = [clips[i % len(clips)] for i in range(requests)], 0, []
        start = time.perf_counter()
        for clip, answer in zip(queue, clients.map(ask, queue), strict=True):
            same += answer == answers[clip]
            megabytes.append(server.memory_info().rss / 1e6)
        together, one = requests / (time.perf_counter() - start), len(alone) / sum(alone)
    print(f"{CLIENTS} clients: {together:.2f} requests a second, {together / one:.2f} times one's.")
    print(f"The same result as one client: {same} of {requests}.")
    quarters = (megabytes[i * requests // 4 : (i + 1) * requests // 4] for i in range(4))
    print("Most memory in each quarter of them:", ", ".join(f"{max(q):.0f} MB" for q in quarters))


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.api", description=__doc__)
    parser.add_argument("--model", default="auto")
    parser.add_argument("--embedder", default=sat.Options.embedder)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--requests", type=int, default=200)
    parser.add_argument("--call", type=Path, default=CALL)
    args = parser.parse_args()
    keep_freed_memory()  # as the server does
    setup = {name: getattr(args, name) for name in ("model", "embedder", "threads")}
    with TemporaryDirectory() as clips, TemporaryDirectory() as library:
        measure(write_clips(args.call, Path(clips)), Path(library), setup, args.requests)


if __name__ == "__main__":
    main()
