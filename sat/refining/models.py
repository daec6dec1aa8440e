"""Finding the language model that the user names, and what it needs to run."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from refine.errors import RefineError
from refine.model import LanguageModel
from sat.errors import SatError, as_sat_error
from sat.extras import require
from sat.files import StrPath
from sat.models import hub

DEFAULT_REPO = "diarizers-community/DiarizationLM-Gemma-4-E4B-v1"
DEFAULT_FILE = "DiarizationLM-Gemma-4-E4B-v1-q4_k_m.gguf"
FOLDER_FILES = ("*.json", "*.safetensors", "*.model")


def check_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise SatError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def choose_device(device: str) -> str:
    import torch

    check_choice("device", device, ("cpu", "cuda", "auto"))
    if device == "cuda" and not torch.cuda.is_available():
        raise SatError("device cuda: torch sees no GPU")
    return "cuda" if device != "cpu" and torch.cuda.is_available() else "cpu"


def load_model(name: StrPath, threads: int, device: str) -> LanguageModel:
    """A GGUF through llama.cpp, or a folder of safetensors through transformers."""
    path = find_model(name)
    with as_sat_error(RefineError, name):
        if path.is_dir():
            require("train", "torch", "transformers")
            from refine.hf import HfModel

            return HfModel(path, threads, choose_device(device))
        require("llm", "llama_cpp")
        from refine.llama import GgufModel

        return GgufModel(path, threads, device)


def find_model(name: StrPath) -> Path:
    """From a path, `owner/repo` or `owner/repo/file.gguf`. Nothing is fetched that couldn't run."""
    if path := _local(name):
        file = choose_gguf([file.name for file in path.glob("*")]) if path.is_dir() else None
        return path / file if file else path
    owner, title, *inside = str(name).split("/")
    repo = f"{owner}/{title}"
    file = "/".join(inside) or (DEFAULT_FILE if repo == DEFAULT_REPO else _repo_gguf(repo))
    if file is None:
        require("train", "torch", "transformers")
        return find_folder(repo)
    require("llm", "llama_cpp")
    return hub.fetch(repo, file)


def find_folder(name: StrPath) -> Path:
    return _local(name) or hub.fetch_folder(str(name), FOLDER_FILES)


def _local(name: StrPath) -> Path | None:
    """None for a name on the hub. A mistyped path is never sent there."""
    path = Path(name).expanduser()
    if path.exists():
        return path
    on_hub = re.fullmatch(r"\w[\w.-]*/[\w.-]+(?<!\.gguf)(/.+\.gguf)?", str(name), re.IGNORECASE)
    if not on_hub or Path(path.parts[0]).exists():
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
