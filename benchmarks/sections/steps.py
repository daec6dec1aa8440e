"""What each optional step gains and costs: the default job, and then with one step switched off.

Errors come from both runs. A step's time is measured inside the run that has every step, on one
thread, since the difference between two runs would be lost in their noise.
"""

import os
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any
from unittest.mock import patch

import numpy as np

import sat
from benchmarks.bench import HERE, Bench
from benchmarks.results import Result, Results, percent, table
from benchmarks.sounds import score_words, seconds
from kaldi_stage.types import RATE, Floats
from sat.audio import open_recording
from sat.formats.stm import read_stm
from sat.speakers.attribution import weigh
from sat.words.parakeet.networks import Networks

ALL = "every step"
SETS = {"calls": "wer", "meetings": "cpwer", "overlap": "cpwer", "faint": "cpwer"}
WHISPER = "meetings by base"  # The second pass is Whisper's alone.
EXAMPLE = HERE.parent / "examples" / "conversation.opus"
FAINT_DECIBELS = 40  # by which "faint" lowers the example's guest
# Each step's function, and what stands in for it when the step is off.
STEPS: dict[str, tuple[str, Callable[..., Any]]] = {
    "gap search": ("sat.words.parakeet.recogniser.Parakeet._search_gaps", lambda *_: []),
    "second pass": ("sat.words.transcription._second_pass", lambda _, words, *rest: list(words)),
    "overlap adapter": ("sat.words.overlap.recognise", lambda _, words, *rest: list(words)),
    "faint speech": ("sat.pipeline.stages.raise_faint_speech", lambda *_: None),
    "listening to phrases": ("sat.pipeline.stages.weigh", lambda *given: weigh(*given[:3])),
    "removing speakers": (
        "sat.pipeline.stages.settle",
        lambda chain, found, *_: (found, chain.attribute()),
    ),
}


def measure(bench: Bench) -> Iterator[Result]:
    for case in bench.chosen("cases", [*SETS, WHISPER]):
        model = "base" if case == WHISPER else "auto"
        pipeline = sat.Pipeline(model=model, embedder=bench.campplus, language="en", threads=1)
        recogniser = pipeline.models.recognisers.for_language("en")
        files = [EXAMPLE] if case == "faint" else bench.files(case.split()[0])
        steps = [step for step in STEPS if (step == "second pass") == (case == WHISPER)]
        spent: dict[str, float] = defaultdict(float)
        with ExitStack() as stack:  # The runs share their working state and encoded frames.
            state = stack.enter_context(tempfile.TemporaryDirectory())
            stack.enter_context(patch.dict(os.environ, SAT_STATE=state))
            stack.enter_context(patch.object(Networks, "encode", _remembering(Networks.encode)))
            for step in (ALL, *bench.chosen("systems", steps)) if files else ():
                key = recogniser.key + " without gaps" * (step == "gap search")
                with _switched(step, spent), patch.object(recogniser, "key", key):
                    out, start = bench.outputs("steps", step, case), time.process_time()
                    out.mkdir(parents=True, exist_ok=True)
                    for file in files:
                        audio = _with_faint_guest(file) if case == "faint" else file
                        heard = pipeline.transcribe(audio)
                        replace(heard, id=file.stem).write(out / f"{file.stem}.json")
                spent.setdefault(ALL, time.process_time() - start)
                stems, length = [file.stem for file in files], sum(map(seconds, files))
                scores = score_words(files, out)
                yield Result(step, case, stems, length, spent[step], spent[step], 0, scores)


def _switched(off: str, spent: dict[str, float]) -> ExitStack:
    """With one step off; or with all on, and each one's CPU seconds added to `spent`."""

    def timed(step: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            start = time.process_time()
            result = function(*arguments)
            spent[step] += time.process_time() - start
            return result

        return call

    stack = ExitStack()
    for step, (name, stand_in) in STEPS.items():
        if off in (ALL, step):
            stack.enter_context(
                patch(name, timed(step, resolve_name(name)) if off == ALL else stand_in)
            )
    return stack


def _remembering(encode: Callable[..., Floats]) -> Callable[..., Floats]:
    known: dict[int, Floats] = {}

    def call(networks: Networks, *inputs: Floats) -> Floats:
        if (key := hash(tuple(each.tobytes() for each in inputs))) not in known:
            known[key] = encode(networks, *inputs)
        return known[key]

    return call


def _with_faint_guest(file: Path) -> Floats:
    with open_recording(file) as recording:
        samples = np.array(recording.samples[:])
    for line in read_stm(file.with_suffix(".stm"))[file.stem]:
        if line.speaker == "Guest":
            part = slice(round((line.start - 0.1) * RATE), round((line.end + 0.1) * RATE))
            samples[part] *= 10 ** (-FAINT_DECIBELS / 20)
    return samples


def report(results: Results) -> str:
    columns = [*SETS.items(), *((case, "wder") for case in ("calls", "meetings", "overlap"))]
    columns += [("meetings", "full"), (WHISPER, "cpwer"), (WHISPER, "wder")]  # "full" is DER
    cpu: dict[str, float] = defaultdict(float)
    whole: dict[str, float] = defaultdict(float)
    for run in results.values():
        cpu[run.system] += run.cpu
        whole[run.system] += results[ALL, run.case].cpu
    rows = [
        (
            step if step == ALL else f"without {step}",
            *(percent(results.get((step, case)), name) for case, name in columns),
            f"{100 * cpu[step] / whole[step]:.1f}",
        )
        for step in cpu
    ]
    return table(["", *(f"{case} {name}" for case, name in columns), "% of CPU time"], rows)
