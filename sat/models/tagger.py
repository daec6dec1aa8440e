"""The tagger of English names, dslim/bert-base-NER (MIT): its files, and their converted form."""

import shutil
from pathlib import Path

from sat.models import hub, store

REPO, REVISION = "dslim/bert-base-NER", "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc"
SHA256 = "b04492186cfb45a64908487a17a9f8d6ddec3a403ef39db5bca688f0fa702a34"  # of the weights
VERSION = 1  # of the converted layout; each version has its own folder


def converted_home() -> Path:
    return store.root() / f"tagger-{VERSION}" / REVISION[:12]


def converted() -> Path:
    """The folder of its ONNX graph and tables. The first use downloads and converts the model."""

    def fill(folder: Path) -> None:
        from sat.models.tagger_graph import convert

        shutil.copyfile(hub.fetch(REPO, "vocab.txt", revision=REVISION), folder / "vocab.txt")
        convert(hub.fetch(REPO, "model.safetensors", revision=REVISION, sha256=SHA256), folder)

    return store.build_once(converted_home(), fill)
