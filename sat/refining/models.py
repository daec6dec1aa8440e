"""Finding the language model that the user names, and what it needs to run."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from refine.errors import RefineError
from refine.model import LanguageModel
from sat import progress
from sat.errors import SatError, as_sat_error
from sat.extras import require
from sat.files import StrPath
from sat.models import devices, hub

DEFAULT = hub.Pinned(
    "diarizers-community/DiarizationLM-Gemma-4-E4B-v1",
    "DiarizationLM-Gemma-4-E4B-v1-q4_k_m.gguf",
    "450e4b244dd2ac5ad0dcbaefa10123e9a46bf657",
    "935b122a66c70b1e54fcaba2511910e5ff0a1b4713806d0448bab6e6fb9bb3d0",
)
DEFAULT_REPO = DEFAULT.repo
DEFAULT_BYTES = 5_300_000_000
BUILTIN = "builtin"
NAMES = (BUILTIN,)  # These name refiners, even beside a file of the same name.
FOLDER_FILES = ("*.json", "*.safetensors", "*.model")


@dataclass(frozen=True, slots=True)
class Plan:
    name: str
    download_bytes: int  # 0 if it is cached, or is a repository of unknown size.


def plan(llm: StrPath | None = None) -> Plan:
    """What would refine, and what it would first download. Nothing is loaded or fetched."""
    name = llm or (DEFAULT_REPO if _can_have_default() else BUILTIN)
    if name == DEFAULT_REPO:
        require("llm", "llama_cpp")
    return Plan(str(name), DEFAULT_BYTES if name == DEFAULT_REPO and not DEFAULT.cached() else 0)


def default(device: str = "cpu") -> str:
    """The published model, fetched now, or else the builtin one."""
    if find_spec("llama_cpp") is None:
        progress.notice("The llm extra isn't installed, so the small builtin refiner is used.")
        return BUILTIN
    _llama_device(device)
    if DEFAULT.fetch_unless_refused("--llm builtin is a small refiner that needs no download."):
        return DEFAULT_REPO
    progress.notice("The hub refuses DiarizationLM, so the small builtin refiner is used.")
    return BUILTIN


def _can_have_default() -> bool:
    installed = find_spec("llama_cpp") is not None
    return installed and (DEFAULT.cached() is not None or not DEFAULT.refused_lately())


def check_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise SatError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def choose_device(device: str) -> str:
    """For PyTorch."""
    return devices.choose(device, "torch")


def load_model(name: StrPath, threads: int, device: str) -> LanguageModel:
    """A GGUF through llama.cpp, or a folder of safetensors through transformers."""
    path = find_model(name, device)
    with as_sat_error(RefineError, name):
        if path.is_dir():
            place = _torch_device(device)
            from refine.hf import HfModel

            return HfModel(path, threads, place)
        place = _llama_device(device)
        from refine.llama import GgufModel

        return GgufModel(path, threads, place)


def find_model(name: StrPath, device: str = "cpu") -> Path:
    """From a path, `owner/repo` or `owner/repo/file.gguf`. Nothing is fetched that couldn't run."""
    if path := _local(name):
        file = choose_gguf([file.name for file in path.glob("*")]) if path.is_dir() else None
        return path / file if file else path
    owner, title, *inside = str(name).split("/")
    repo = f"{owner}/{title}"
    file = "/".join(inside) or (DEFAULT.filename if repo == DEFAULT.repo else _repo_gguf(repo))
    if file is None:
        _torch_device(device)
        return find_folder(repo)
    _llama_device(device)
    pinned = (repo, file) == (DEFAULT.repo, DEFAULT.filename)
    revision, sha256 = (DEFAULT.revision, DEFAULT.sha256) if pinned else ("main", None)
    return hub.fetch(repo, file, revision=revision, sha256=sha256, announce_from=0)


def find_folder(name: StrPath) -> Path:
    return _local(name) or hub.fetch_folder(str(name), FOLDER_FILES)


def _torch_device(device: str) -> str:
    require("train", "torch", "transformers")
    return choose_device(device)


def _llama_device(device: str) -> str:
    require("llm", "llama_cpp")
    return devices.choose(device, "llama.cpp")


def _local(name: StrPath) -> Path | None:
    """None for a name on the hub. A mistyped path is never sent there."""
    path = Path(name).expanduser()
    if path.exists():
        return path
    parts = re.fullmatch(r"([^/]+/[^/]+)(/.+\.gguf)?", str(name), re.IGNORECASE)
    if not (isinstance(name, str) and parts and (parts[1] == DEFAULT.repo or hub.is_id(parts[1]))):
        raise SatError(f"{name}: no such file or folder")
    return None


def _repo_gguf(repo: str) -> str | None:
    """The GGUF to run, or None to run the repository's safetensors."""
    for listing in (hub.cached_files, hub.list_files):
        files = listing(repo)
        file = choose_gguf(files)
        if file or any(name.endswith(".safetensors") for name in files):
            return file
    raise SatError(f"{repo}: has no language model as one GGUF or as safetensors")


def choose_gguf(files: Sequence[str]) -> str | None:
    """The usual quantisation for a CPU, if it is there. Projectors and shards aren't models."""

    def rank(file: str) -> tuple[list[bool], str]:
        return [kind not in file.lower() for kind in ("q4_k_m", "q4", "q5", "q6", "q8")], file

    whole = re.compile(r"(?!.*(mmproj|-of-\d{5})).*\.gguf", re.IGNORECASE)
    return min(filter(whole.fullmatch, files), key=rank, default=None)
