"""A bundle: a back-end in Kaldi's own files, with a manifest that names its speaker network."""

import json
import shutil
import tempfile
import zipfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from kaldi_stage.backend import Backend, Tuning
from kaldi_stage.embedding import SpeakerNetwork, unit
from kaldi_stage.kaldi import files
from kaldi_stage.kaldi.extractor import Extractor
from kaldi_stage.kaldi.stream import reading
from kaldi_stage.types import Floats, ModelError

FORMAT, VERSION = "sat-backend", 1
MANIFEST = "bundle.json"
NNET3 = "nnet3"  # the name of a network that travels inside its bundle
NETWORK_FILES = ("final.raw", "mfcc.conf", "extract.config", "min_chunk_size")
OPTIONAL = (*NETWORK_FILES, "report.txt", "report.json", "sweep.svg")


@dataclass(frozen=True, eq=False)
class Bundle:
    backend: Backend
    network: str | None = None  # A bare folder of Kaldi's files names no network.
    fingerprint: Floats | None = None


@dataclass(frozen=True, eq=False)
class _VbxBackend(Backend):
    """BUT's models scale to length 1 both before and after their LDA."""

    second_mean: Floats

    def normalise(self, xvectors: Floats) -> Floats:
        return unit(unit(xvectors - self.mean) @ self.transform.T - self.second_mean)


def read_bundle(folder: Path) -> Bundle:
    path = folder / MANIFEST
    if not path.is_file():
        if not (folder / "plda").is_file():
            raise ModelError(f"{folder}: not a back-end: no folder with {MANIFEST} or plda in it")
        return Bundle(read_backend(folder / "plda", Tuning()))
    with reading(path, "a bundle's manifest"):
        try:
            manifest = json.loads(path.read_bytes())
            if manifest["version"] > VERSION:
                raise ModelError(f"{folder}: made by a newer sat; upgrade sat to use it")
            tuning = Tuning(**{name: float(v) for name, v in dict(manifest["tuning"]).items()})
            network, fingerprint = str(manifest["network"]), np.array(manifest["probe"], float)
        except (KeyError, TypeError) as error:
            raise ValueError(f"a field is missing or wrong ({error})") from None
    return Bundle(read_backend(folder / "plda", tuning), network, fingerprint)


def read_backend(path: Path, tuning: Tuning) -> Backend:
    """A PLDA file, with the `mean.vec` and `transform.mat`, or VBx's `transform.npz`, beside it."""
    plda, folder = files.read_plda(path), path.parent
    backend: Backend
    if (vbx := folder / "transform.npz").is_file():
        try:
            with reading(vbx, "VBx's transform"), np.load(vbx) as stored:
                backend = _VbxBackend(
                    stored["mean1"], stored["lda"].T, plda, tuning, stored["mean2"]
                )
        except (KeyError, EOFError, zipfile.BadZipFile):
            raise ModelError(f"{vbx}: must hold the arrays mean1, lda and mean2") from None
    else:
        mean = files.read_vector(folder / "mean.vec").astype(float)
        transform = files.read_matrix(folder / "transform.mat").astype(float)
        if transform.shape[1] == len(mean) + 1:  # Kaldi's last column is an offset.
            transform, offset = transform[:, :-1], transform[:, -1]
            mean = mean - np.linalg.lstsq(transform, offset)[0]
        backend = Backend(mean, transform, plda, tuning)
    if backend.transform.shape != (len(plda.mean), len(backend.mean)):
        raise ModelError(f"{folder}: its mean, transform and PLDA differ in size")
    return backend


def check_target(folder: Path) -> None:
    """A bundle may replace another, but nothing else: its files' names are common ones."""
    if folder.exists() and not (folder / MANIFEST).is_file() and any(folder.iterdir()):
        raise ModelError(f"{folder}: has other files in it; name a new or empty folder")


def write_bundle(
    folder: Path,
    backend: Backend,
    embedder: SpeakerNetwork,
    name: str,
    notes: Mapping[str, str] | None = None,
) -> None:
    """Write every file, `notes` among them, before any of an earlier bundle's is replaced."""
    if isinstance(backend, _VbxBackend):
        raise ModelError(f"{folder}: a bundle can't hold VBx's two-step transform")
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "network": NNET3 if isinstance(embedder, Extractor) else name,
        "tuning": asdict(backend.tuning),
        "probe": embedder.fingerprint.astype(float).round(6).tolist(),
    }
    check_target(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as temporary:
        draft = Path(temporary)
        files.write_array(draft / "mean.vec", backend.mean)
        files.write_array(draft / "transform.mat", backend.transform)
        files.write_plda(draft / "plda", backend.plda)
        for copy, source in embedder.files.items() if isinstance(embedder, Extractor) else ():
            shutil.copyfile(source, draft / copy)
        for note, text in {MANIFEST: json.dumps(manifest) + "\n", **(notes or {})}.items():
            (draft / note).write_text(text, encoding="utf-8", errors="backslashreplace")
        for stale in OPTIONAL:
            (folder / stale).unlink(missing_ok=True)
        for path in list(draft.iterdir()):
            path.replace(folder / path.name)
