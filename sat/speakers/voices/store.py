"""The file of enrolled voices. Voiceprints are personal data, and this is their only home."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
from filelock import FileLock
from msgspec import Meta, Struct
from platformdirs import user_data_path

from kaldi_stage.embedding import SpeakerNetwork, same_network
from kaldi_stage.types import Floats
from sat.errors import SatError
from sat.files import StrPath, as_path, check_writable, write_atomic
from sat.formats.json_values import read_json

FORMAT = "sat-voices"
VERSION = 1
ENOUGH_SECONDS = 60.0  # More of one recording says no more about the person.

Vector = list[Annotated[float, Meta(ge=-1e6, le=1e6)]]


class Print(Struct, frozen=True):
    """One person in one recording."""

    source: str  # the recording's SHA-256
    seconds: Annotated[float, Meta(gt=0, le=1e9)]
    vector: Vector  # the mean of their unit x-vectors


class VoicesFile(Struct, kw_only=True):
    format: str = FORMAT
    version: int = VERSION
    network: str
    fingerprint: Vector
    voices: dict[str, Annotated[list[Print], Meta(min_length=1)]] = {}

    def spelling(self, name: str) -> str:
        """The name as it is enrolled, whatever its case; else the name itself."""
        return next((known for known in self.voices if known.casefold() == name.casefold()), name)

    def check_network(self, embedder: SpeakerNetwork, path: StrPath) -> None:
        if not same_network(np.array(self.fingerprint), embedder.fingerprint):
            raise SatError(
                f"{path}: its voices were enrolled with another speaker network ({self.network});"
                " choose that one with --embedder, or enrol them again in a new file"
            )


def default_path() -> Path:
    return user_data_path("sat") / "voices.json"


def tidy_name(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))


def check_name(name: str) -> None:
    if not name or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise SatError(f"{name!r} can't be a name")
    if name.isdecimal():
        raise SatError(f"{name!r} can't be a name: unnamed speakers are numbers. Try P{name}")


def combine(prints: list[Print]) -> Floats:
    weights = [min(each.seconds, ENOUGH_SECONDS) for each in prints]
    return np.asarray(np.average([each.vector for each in prints], axis=0, weights=weights))


def load(path: StrPath) -> VoicesFile:
    document = read_json(as_path(path, "voices"))
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise SatError(f"{path}: not a file of voices from `sat enroll`")
    version = document.get("version")
    if isinstance(version, int) and version > VERSION:
        cause = f"format version {version} is newer than this release reads ({VERSION})"
        raise SatError(f"{path}: {cause}; upgrade sat")
    try:
        stored = msgspec.convert(document, VoicesFile)
        for name, prints in stored.voices.items():
            check_name(name)
            if any(len(each.vector) != len(stored.fingerprint) for each in prints):
                raise SatError(f"a voiceprint of {name} has the wrong length")
    except (msgspec.ValidationError, UnicodeError, SatError) as error:
        raise SatError(f"{path}: not a valid file of voices: {error}") from error
    return stored


@contextmanager
def editing(path: StrPath, new: VoicesFile | None = None) -> Iterator[VoicesFile]:
    """The file, or `new` if there is none, saved after the block. Editors take turns."""
    path = as_path(path, "voices")
    if new is None:
        load(path)  # A mistyped path must leave no folder or lock behind.
    check_writable(path.parent)
    with FileLock(path.with_name(f".{path.name}.lock")):
        stored = load(path) if new is None or path.exists() else new
        yield stored
        write_atomic(path, msgspec.json.encode(stored) + b"\n", private=True)


def list_voices(voices: StrPath | None = None) -> dict[str, float]:
    """Each enrolled name, with the seconds of speech behind it."""
    stored = load(voices or default_path())
    return {name: sum(each.seconds for each in prints) for name, prints in stored.voices.items()}


def remove_voices(*names: str, voices: StrPath | None = None) -> None:
    """Erase these people's voiceprints: all of them or, if a name is unknown, none."""
    path = voices or default_path()
    with editing(path) as stored:
        for name in dict.fromkeys([stored.spelling(tidy_name(name)) for name in names]):
            if stored.voices.pop(name, None) is None:
                raise SatError(f"{path}: has no voice named {name!r}")
