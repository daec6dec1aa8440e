"""Running the tagger of people, places and organisations over sentences."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from loky import cpu_count
from tokenizers import BertWordPieceTokenizer, Encoding

from kaldi_stage.network import open_session
from kaldi_stage.types import Floats
from sat import progress

LONGEST = 512  # tokens in a sentence
KINDS = ("person", "organisation", "place", "other")
LABELS = [3, 5, 7, 1]  # Each kind's B- label. Its I- label is the next.
BATCH_TOKENS = 160  # Short sentences share a call, and a mask keeps them apart.


class Tagger:
    def __init__(self, folder: Path) -> None:
        self._session = open_session(folder / "tagger.onnx")
        self._words = np.load(folder / "words.npy", mmap_mode="r", allow_pickle=False)
        self._positions = np.load(folder / "positions.npy", allow_pickle=False)
        self._tokenizer = BertWordPieceTokenizer(str(folder / "vocab.txt"), lowercase=False)
        self._tokenizer.enable_truncation(LONGEST)

    def tag(self, sentences: Sequence[str]) -> Iterator[Floats]:
        """For each sentence, [characters, KINDS]: chances, at the first character of each word."""
        encodings = [self._tokenizer.encode(sentence) for sentence in sentences]
        batches = list(_batches(encodings))
        with (
            progress.task("Looking for names", len(batches), "steps") as advance,
            ThreadPoolExecutor(cpu_count()) as pool,
        ):
            results = []
            for own in pool.map(self._run, batches):
                results += own
                advance(1)
        for sentence, encoding, labels in zip(sentences, encodings, results, strict=True):
            chances = np.zeros((len(sentence), len(KINDS)), np.float32)
            firsts = {word: n for n, word in reversed(list(enumerate(encoding.word_ids)))}
            del firsts[None]
            for n in firsts.values():
                chances[encoding.offsets[n][0]] = labels[n, LABELS] + labels[n, np.add(LABELS, 1)]
            yield chances

    def _run(self, batch: Sequence[Encoding]) -> list[Floats]:
        lengths = [len(encoding) for encoding in batch]
        embedded = [self._words[each.ids] + self._positions[: len(each)] for each in batch]
        sentence = np.repeat(np.arange(len(batch)), lengths)
        mask = np.where(sentence[:, None] == sentence, 0, -1e4).astype(np.float32)
        labels = self._session.run(None, {"embedded": np.concatenate(embedded), "mask": mask})[0]
        return np.split(labels, np.cumsum(lengths)[:-1])


def _batches(encodings: Sequence[Encoding]) -> Iterator[list[Encoding]]:
    batch: list[Encoding] = []
    for encoding in encodings:
        if batch and sum(map(len, batch)) + len(encoding) > BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(encoding)
    if batch:
        yield batch
