"""The choice between the two Whisper implementations."""

from sat import progress
from sat.errors import SatError
from sat.extras import require
from sat.models import devices
from sat.models.checkpoints import DEFAULT_WHISPER, locate
from sat.options import File
from sat.words.whisper.interface import Engine


def load_engine(
    model: File = DEFAULT_WHISPER,
    engine: str = "ctranslate2",
    *,
    device: str = "cpu",
    threads: int = 1,
) -> Engine:
    """Load a model, for `threads` callers at a time. The first use downloads it."""
    place = engine_device(engine, device)
    if engine == "ctranslate2":
        from sat.words.whisper.ct2_engine import CTranslate2Engine, GpuError

        try:
            return CTranslate2Engine(locate(model), place, threads)
        except GpuError as error:  # Too little memory, say, which shows only with the model.
            if device != "auto":
                raise
            progress.notice(f"{error}, so the CPU is used")
            return CTranslate2Engine(locate(model), "cpu", threads)
    from sat.words.whisper.openai_engine import OpenAIEngine

    return OpenAIEngine(locate(model), place)


def engine_device(engine: str, device: str) -> devices.Place:
    """Where the engine would run. It raises, with nothing downloaded, if it couldn't."""
    if engine == "ctranslate2":
        return devices.choose(device, "ctranslate2")
    if engine != "openai-whisper":
        raise SatError(f"{engine}: not an engine; choose ctranslate2 or openai-whisper")
    require("whisper", "whisper")
    return devices.choose(device, "torch")
