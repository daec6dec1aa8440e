"""The models that this machine has, and fetching those it lacks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import constants

from sat.models import networks, store
from sat.models.checkpoints import DEFAULT_MODEL, SIZES, locate
from sat.models.conversion import converted, converted_home


@dataclass(frozen=True)
class Entry:
    name: str
    role: str
    path: Path | None  # None until it is fetched

    @property
    def bytes(self) -> int:
        if self.path is None:
            return 0
        files = self.path.iterdir() if self.path.is_dir() else [self.path]
        return sum(file.stat().st_size for file in files)


def entries() -> list[Entry]:
    """Every model with a short name, then any other Whisper that has been converted."""
    ready = {path.name: path for path in sorted(converted_home().glob("*/"))}
    sizes = [Entry(size, "words", ready.pop(locate(size).key, None)) for size in SIZES]
    others = [
        Entry(key.rpartition("@")[0].replace("--", "/"), "words", path)
        for key, path in ready.items()
        if path.suffix != ".partial"
    ]
    return [
        Entry("segmentation", "speech", networks.SEGMENTATION.cached()),
        Entry("campplus", "speakers", networks.CAMPPLUS.cached()),
        Entry("builtin", "speakers", networks.BUILTIN),
        *sizes,
        *others,
    ]


def folders() -> dict[str, Path]:
    return {
        "Downloads (HF_HUB_CACHE)": Path(constants.HF_HUB_CACHE),
        "Converted (SAT_MODELS)": store.root(),
    }


def fetch(names: Sequence[str]) -> Iterator[str]:
    """Make each model ready and yield its name. Every run needs the two networks as well."""
    networks.segmenter_path()
    yield "segmentation"
    embedders = [name for name in names if name in ("campplus", "builtin")]
    for choice in embedders or ["auto"]:
        yield networks.choose_embedder(choice).name
    for name in names or [DEFAULT_MODEL]:
        if name not in ("segmentation", *embedders):
            converted(locate(name))
            yield name
