"""Whisper checkpoints in the Transformers layout, named by size, hub id or folder."""

import hashlib
import json
from dataclasses import dataclass
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from sat.errors import SatError
from sat.models import hub
from sat.models.refusal import Refused

DEFAULT_WHISPER = "large-v3-turbo"
TRANSLATOR = "large-v3"  # Turbo was fine-tuned without translation, and ignores the request.
WEIGHTS = "model.safetensors"
SIZES = (
    *(size + english for size in ("tiny", "base", "small", "medium") for english in ("", ".en")),
    *("large-v2", "large-v3", "large-v3-turbo"),
)
ALIASES = {"turbo": "large-v3-turbo", "large": "large-v3"}
# Each repository's revision, and the SHA-256 of its weights.
PINS = {
    "openai/whisper-tiny": (
        "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
        "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
    ),
    "openai/whisper-base": (
        "e37978b90ca9030d5170a5c07aadb050351a65bb",
        "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
    ),
    "openai/whisper-small": (
        "973afd24965f72e36ca33b3055d56a652f456b4d",
        "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
    ),
    "openai/whisper-large-v3-turbo": (
        "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
        "542566a422ae4f3fd23f1ba11add198fca01bbf82e66e6a2857b3f608b1eb9d1",
    ),
}
# Fine-tunes are often saved without a tokenizer. The vocabulary's size says whose they use.
TOKENIZER_OF = {51_864: "tiny.en", 51_865: "tiny", 51_866: "large-v3-turbo"}


@dataclass(frozen=True)
class Checkpoint:
    """Where a model's files are. Nothing is downloaded until one is asked for."""

    name: str  # the hub id, or the folder's name
    folder: Path | None = None

    @property
    def key(self) -> str:
        """A file name that changes when the weights do."""
        if self.folder is None:
            return f"{self.name.replace('/', '--')}@{self._pin[0][:12]}"
        files = sorted(path for path in self.folder.iterdir() if path.is_file())
        stamps = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
        return (
            f"{self.name}@{hashlib.sha256(repr((self.folder, stamps)).encode()).hexdigest()[:12]}"
        )

    def config(self) -> dict[str, Any]:
        """The architecture, with the alignment heads and the tokens to suppress."""
        config = self._read("config.json")
        if config.get("model_type") != "whisper":
            raise SatError(f"{self.name}: not a Whisper model in the Transformers layout")
        config |= self._read("generation_config.json")
        layers, heads = config["decoder_layers"], config["decoder_attention_heads"]
        # Distilled models can list heads of layers that they no longer have.
        listed = [head for head in config.get("alignment_heads") or () if head[0] < layers]
        upper_half = list(product(range(layers // 2, layers), range(heads)))
        suppressed = config.get("suppress_tokens") or []
        return config | {"alignment_heads": listed or upper_half, "suppress_tokens": suppressed}

    def tokenizer(self) -> Path:
        if path := self._find("tokenizer.json"):
            return path
        size = TOKENIZER_OF.get(self.config()["vocab_size"])
        if size is None or locate(size) == self:
            raise SatError(f"{self.name}: tokenizer.json is missing")
        return locate(size).tokenizer()

    def tensors(self) -> dict[str, NDArray[Any]]:
        """The weights, by their names in `WhisperModel`."""
        import ml_dtypes  # noqa: F401  Importing it lets numpy hold bfloat16 weights.

        tensors: dict[str, NDArray[Any]] = {}
        for path in self._weight_files():
            try:
                with safe_open(path, framework="numpy") as file:
                    names = file.keys()
                    tensors |= {n.removeprefix("model."): file.get_tensor(n) for n in names}
            except SafetensorError as error:
                raise SatError(f"{path}: damaged weights ({error})") from error
        return tensors

    def has_weights(self) -> bool:
        """Whether they can be read without a download."""
        return bool(self.folder or hub.cached(self.name, WEIGHTS, self._pin[0]))

    def _weight_files(self) -> list[Path]:
        if path := self._find(WEIGHTS):
            return [path]
        shards = set(self._read(f"{WEIGHTS}.index.json").get("weight_map", {}).values())
        paths = [path for shard in sorted(shards) if (path := self._find(shard))]
        if not shards or len(paths) < len(shards):
            raise SatError(f"{self.name}: {WEIGHTS} is missing, and pickled weights are not read")
        return paths

    @property
    def _pin(self) -> tuple[str, str | None]:
        return PINS.get(self.name, ("main", None))

    def _find(self, filename: str) -> Path | None:
        if self.folder is not None:
            return self.folder / filename if (self.folder / filename).is_file() else None
        revision, sha256 = self._pin
        if hub.known_absent(self.name, filename, revision):
            return None
        try:
            sha256 = sha256 if filename == WEIGHTS else None
            return hub.fetch(self.name, filename, revision=revision, sha256=sha256)
        except Refused as refusal:
            if refusal.status != 404 or filename == "config.json":
                raise
            return None

    def _read(self, filename: str) -> dict[str, Any]:
        path = self._find(filename)
        try:
            return dict(json.loads(path.read_bytes())) if path else {}
        except (ValueError, TypeError) as error:
            raise SatError(f"{path}: not a JSON object ({error})") from error


def locate(model: str | PathLike[str]) -> Checkpoint:
    """A size wins over a folder of the same name, which `./base` names instead."""
    size = ALIASES.get(str(model).lower(), str(model).lower())
    if isinstance(model, str) and size in SIZES:
        return Checkpoint(f"openai/whisper-{size}")
    folder = Path(model).expanduser().resolve()
    if folder.is_dir():
        return Checkpoint(folder.name, folder)
    if isinstance(model, str) and (model in PINS or hub.is_id(model)):
        return Checkpoint(model)
    if folder.is_file():
        raise SatError(f"{model}: is a file; name the folder that holds the model")
    if isinstance(model, Path) or Path(model).name != model:
        raise SatError(f"{model}: no such folder")
    raise SatError(
        f"{model}: not auto, careful, parakeet, a folder, a hub id "
        f"or a Whisper size ({', '.join(SIZES)})"
    )
