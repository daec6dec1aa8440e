"""Whisper on CTranslate2, in int8."""

import os
import platform
from typing import Any

import ctranslate2
import numpy as np

from kaldi_stage.types import Floats
from sat.errors import SatError
from sat.models.checkpoints import Checkpoint
from sat.models.conversion import ENCODER, converted, converted_for_cpu, read_tokenizer
from sat.words.whisper.encoder import Encoder
from sat.words.whisper.interface import Aligned, Decoded, Search
from sat.words.whisper.tokens import Tokens

# A batch reads the weights once for all its windows, but is also the work that a kill loses and
# that only one thread can do. On a CPU, turbo and the smaller models get 4 windows.
BATCH_BYTES = 900_000_000
LARGEST_BATCH = 4
WINDOW_FRAMES = 3000


class GpuError(SatError):
    pass


class CTranslate2Engine:
    takes_short_windows = True

    def __init__(self, checkpoint: Checkpoint, device: str, threads: int) -> None:
        _use_avx512()
        folder = converted_for_cpu(checkpoint) if device == "cpu" else converted(checkpoint)
        self._encoder = Encoder(folder / ENCODER) if (folder / ENCODER).is_dir() else None
        try:
            has_int8 = "int8" in ctranslate2.get_supported_compute_types(device)
            self._model = ctranslate2.models.Whisper(
                str(folder),
                device,
                compute_type="int8" if has_int8 else "float32",
                inter_threads=threads if device == "cpu" else min(threads, 2),
                intra_threads=1,
            )
            if device != "cpu":  # A GPU's faults show only at its first work.
                self.encode(np.zeros((self._model.n_mels, WINDOW_FRAMES), np.float32))
        except (RuntimeError, ValueError) as error:
            if device != "cpu":
                raise GpuError(f"{checkpoint.name}: can't run on the GPU ({error})") from error
            raise SatError(f"{folder}: CTranslate2 can't load this model ({error})") from error
        self.name = checkpoint.name
        self.key = f"ctranslate2 {ctranslate2.__version__} {device} {checkpoint.key} {folder.name}"
        self.tokens = Tokens(read_tokenizer(folder / "tokenizer.json"))
        self.mel_bins = int(self._model.n_mels)
        size = (folder / "model.bin").stat().st_size
        self.batch_size = min(max(BATCH_BYTES // size, 1), LARGEST_BATCH)

    def encode(self, mel: Floats) -> Floats:
        if self._encoder:
            return self._encoder(mel)
        return np.array(self._model.encode(_view(mel[None]), to_cpu=True))[0]

    def languages(self, encoded: Floats) -> Floats:
        chances = dict(self._model.detect_language(_view(encoded[None]))[0])
        return np.array([chances.get(f"<|{code}|>", 0) for code in self.tokens.languages])

    def generate(self, batch: Floats, search: Search) -> list[Decoded]:
        before = [self.tokens.previous, *search.prompt] if search.prompt else []
        after = [] if search.timestamps else [self.tokens.no_timestamps]
        results = self._model.generate(
            _view(batch),
            [before + self.tokens.start(search.language, search.translate) + after] * len(batch),
            beam_size=search.beams,
            max_length=2 * max(search.most_tokens, len(before) + 4),  # Half is for the prompt.
            return_no_speech_prob=True,
        )
        return [Decoded(result.sequences_ids[0], result.no_speech_prob) for result in results]

    def align(self, encoded: Floats, search: Search, text: list[int], steps: int) -> Aligned:
        start = self.tokens.start(search.language, search.translate)
        (result,) = self._model.align(_view(encoded[None]), start, [text], 2 * steps)
        return Aligned.along(np.array(result.alignments).T, result.text_token_probs)


def _view(array: Floats) -> Any:
    return ctranslate2.StorageView.from_array(np.ascontiguousarray(array))


def _use_avx512() -> None:
    """CTranslate2 leaves its AVX-512 kernels off unless asked. It reads this at the first load."""
    found = np.show_config(mode="dicts")["SIMD Extensions"].get("found", ())
    if platform.system() == "Linux" and "AVX512_ICL" in found:
        os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")
