"""Finding a bad setting before any work is done with it."""

import re
from collections.abc import Mapping
from pathlib import Path

from sat.errors import SatError
from sat.models.catalogue import kind_of
from sat.models.checkpoints import SIZES, locate
from sat.models.conversion import converted_home
from sat.options import Options, RecordingKeywords, flag
from sat.pipeline.entry import Pipeline
from sat.text.languages import check_language

FIELDS = ("speakers", "language", "vocabulary")


def chosen(given: Mapping[str, str]) -> dict[str, str]:
    """The few settings that a page may make, as typed. None of them names a file."""
    return {name: value for name in FIELDS if (value := given.get(name, "").strip())}


def checked(given: Mapping[str, str]) -> RecordingKeywords:
    settings = chosen(given)
    keywords: RecordingKeywords = {}
    if speakers := settings.get("speakers"):
        if not re.fullmatch("[1-9][0-9]{0,3}", speakers):
            raise SatError(f"Speakers must be a whole number from 1 up, not {speakers!r}.")
        keywords["speakers"] = int(speakers)
    if "language" in settings:
        keywords["language"] = check_language(settings["language"])
    if "vocabulary" in settings:
        keywords["vocabulary"] = [settings["vocabulary"]]  # A bare string could name a file.
    return keywords


def check_setup(options: Options) -> None:
    """Refuse at the start what every job would fail on. No weights are fetched or loaded."""
    check_language(options.language)
    _check_model(str(options.model))
    if options.translate:
        Pipeline(options).models.recognisers.check_translation()
    for name in ("voices", "backend", "segmenter", "embedder"):
        file = getattr(options, name)
        if file not in (None, "auto", "campplus", "builtin") and not Path(file).exists():
            raise SatError(f"{flag(name)} {file}: no such file")


def _check_model(model: str) -> None:
    if kind_of(model):
        return
    checkpoint = locate(model)
    is_size = not checkpoint.folder and checkpoint.name.removeprefix("openai/whisper-") in SIZES
    ready = checkpoint.folder or converted_home() / checkpoint.key
    if not is_size and not (ready / "model.bin").is_file():  # CTranslate2's own has no such config.
        checkpoint.config()  # Of a model on the hub, this fetches two small files.
