"""Which segmentation and speaker networks a job uses, and where their files are."""

from dataclasses import dataclass
from pathlib import Path

from kaldi_stage.embedding import BUILTIN
from sat import progress
from sat.errors import SatError
from sat.models.hub import Pinned


@dataclass(frozen=True)
class Network:
    name: str
    path: Path


SEGMENTATION = Pinned(
    "onnx-community/pyannote-segmentation-3.0",
    "onnx/model.onnx",
    "733a93b6473d019a773298e08cefa686894b1854",
    "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25",
)
CAMPPLUS = Pinned(
    "csukuangfj/speaker-embedding-models",
    "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx",
    "0743f301363dec56491a490f6d6cbc9d67f9a3bf",
    "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2",
)


def segmenter_path(choice: str | Path | None = None) -> Path:
    if choice is None:
        return SEGMENTATION.fetch()
    if not Path(choice).is_file():
        raise SatError(f"{choice}: no such file; the segmenter is an ONNX file")
    return Path(choice)


def choose_embedder(choice: str | Path = "auto") -> Network:
    """The speaker network. One that the user names is never swapped for another."""
    if choice == "auto":
        return _campplus_unless_refused()
    if choice == "campplus":
        return Network("campplus", CAMPPLUS.fetch())
    if choice == "builtin":
        return Network("builtin", BUILTIN)
    if not Path(choice).is_file():
        raise SatError(f"{choice}: no such file; the embedder is auto, campplus, builtin or a file")
    return Network(Path(choice).name, Path(choice))


def _campplus_unless_refused() -> Network:
    if path := CAMPPLUS.fetch_unless_refused():
        return Network("campplus", path)
    progress.notice("The hub refuses campplus, so the less accurate builtin network is used.")
    return choose_embedder("builtin")
