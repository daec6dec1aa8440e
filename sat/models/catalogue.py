"""The models that this machine has, and fetching those it lacks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import constants

from sat.models import networks, parakeet, store, tagger
from sat.models.checkpoints import DEFAULT_WHISPER, SIZES, locate
from sat.models.conversion import ONNX, converted_for_cpu, converted_home

AUTO, CAREFUL, PARAKEET = "auto", "careful", "parakeet"
IDENTIFIER = "base"  # the Whisper that finds the language for those three
NEEDS = {
    AUTO: (IDENTIFIER, PARAKEET, DEFAULT_WHISPER),
    CAREFUL: (IDENTIFIER, PARAKEET, DEFAULT_WHISPER),
    PARAKEET: (IDENTIFIER, PARAKEET),
}


def kind_of(model: object) -> str | None:
    """AUTO, CAREFUL or PARAKEET, however it was typed. None for a Whisper."""
    name = model.lower() if isinstance(model, str) else ""
    return name if name in NEEDS else PARAKEET if name == parakeet.REPO else None


@dataclass(frozen=True)
class Entry:
    name: str
    role: str
    path: Path | None  # None until it is fetched

    @property
    def bytes(self) -> int:
        if self.path is None:
            return 0
        files = self.path.rglob("*") if self.path.is_dir() else [self.path]
        return sum(file.stat().st_size for file in files if file.is_file())


def entries() -> list[Entry]:
    """Every model with a short name, then any other Whisper that has been converted."""
    ready = {
        path.name.removesuffix(ONNX): path
        for path in sorted(converted_home().glob("*/"))
        if store.is_built(path)
    }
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
        Entry(PARAKEET, "words", _if_built(parakeet.converted_home())),
        *sizes,
        *others,
        Entry("tagger", "names", _if_built(tagger.converted_home())),
    ]


def _if_built(folder: Path) -> Path | None:
    return folder if store.is_built(folder) else None


def folders() -> dict[str, Path]:
    return {
        "Downloads (HF_HUB_CACHE)": Path(constants.HF_HUB_CACHE),
        "Converted (SAT_MODELS)": store.root(),
    }


def fetch(names: Sequence[str], prepare: Callable[[Path], object]) -> Iterator[str]:
    """Make each model ready and yield its name.

    Every run needs the diarizer's two networks as well, which are passed to `prepare`.
    """
    prepare(networks.segmenter_path())
    yield "segmentation"
    embedders = [name for name in names if name in ("campplus", "builtin")]
    for choice in embedders or [AUTO]:
        prepare((network := networks.choose_embedder(choice)).path)
        yield network.name
    wanted = (each for name in names or [AUTO] for each in NEEDS.get(kind_of(name) or "", [name]))
    own: dict[str, Callable[[], Path]] = {PARAKEET: parakeet.converted, "tagger": tagger.converted}
    for name in dict.fromkeys(wanted):
        if name not in ("segmentation", *embedders):
            own[name]() if name in own else converted_for_cpu(locate(name))
            yield name
