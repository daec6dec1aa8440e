"""The audio that systems are given, and the scores of what they return."""

import re
import tempfile
import wave
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import sat
from kaldi_stage.types import RATE
from sat.audio import open_recording, probe
from sat.files import replacing, write_atomic
from sat.scoring.evaluation import Sources

BLOCK = 60 * RATE


def seconds(file: Path) -> float:
    return probe(file) or 0.0


def write_wav(source: Path, target: Path, most: float | None = None, repeats: int = 1) -> Path:
    """The first `most` seconds as 16-bit mono, `repeats` times over, unless that exists."""
    if target.exists():
        return target
    with (
        open_recording(source) as recording,
        replacing(target) as file,
        wave.open(file, "wb") as wav,
    ):
        wav.setparams((1, 2, RATE, 0, "NONE", ""))
        length = min(len(recording.samples), round(most * RATE) if most else len(recording.samples))
        for start in [*range(0, length, BLOCK)] * repeats:
            block = recording.samples[start : min(start + BLOCK, length)]
            wav.writeframes(np.rint(block * 32768).clip(-32768, 32767).astype("<i2").tobytes())
    return target


def score_words(files: Sequence[Path], hyp: Path) -> dict[str, float]:
    """With fillers left out of both sides, and "OK" read as "okay": both are a matter of style."""
    references = [file.with_suffix(".stm") for file in files]
    english = "languages" not in files[0].parts
    with tempfile.TemporaryDirectory() as folder:
        copies: dict[str, list[Path]] = {"ref": [], "hyp": []}
        for side, paths in ("ref", references), ("hyp", sorted(hyp.glob("*.json"))):
            for path in (p for p in paths if p.name.split(".")[0] in [f.stem for f in files]):
                text = re.sub(r"(?i)\bok\b", "okay", path.read_text("utf-8"))
                write_atomic(copy := Path(folder, side, path.name), text)
                copies[side].append(copy)
        normaliser = "whisper" if english else "diarizationlm"
        report = sat.evaluate(*copies.values(), normaliser=normaliser, skip_fillers=not english)
    return {name: report.counts(name).rate for name in report.metrics}


def score(
    files: Sequence[Path], heard: Sequence[Path], hyp: Sources, normaliser: str = "diarizationlm"
) -> dict[str, float]:
    """Score against the references beside `files`. DER covers the whole of what was `heard`."""
    beside = [file.with_suffix(suffix) for file in files for suffix in (".rttm", ".stm")]
    with tempfile.NamedTemporaryFile("w", suffix=".uem") as uem:
        uem.writelines(f"{file.stem} 1 0 {seconds(file)}\n" for file in heard)
        uem.flush()
        references = [path for path in beside if path.exists()]
        report = sat.evaluate(references, hyp, uem=uem.name, normaliser=normaliser)
    counted = [each["speaker_count_mae"].errors == 0 for each in report.recordings.values()]
    scores = {name: report.counts(name).rate for name in report.metrics}
    if report.der:
        scores["speaker_seconds"] = report.counts("full").total
    return scores | {"counts_right": sum(counted)}
