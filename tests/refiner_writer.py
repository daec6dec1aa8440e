"""A stand-in for a language model, to inject the completions and odds that a test needs."""

import numpy as np
import pytest

from refine import prompts
from sat.refining import refiner as refining


class Writer:
    """A model whose tokens are bytes. It writes `write(body)`, whatever it has been fed since."""

    format = prompts.PromptFormat("", " --> ", 120)

    def __init__(self, write, context=1000):
        self.write, self.context, self.opening, self.tokens = write, context, [], []

    def tokenize(self, text, control=False):
        return list(text.encode())

    def text(self, tokens):
        return bytes(token for token in tokens if token < 256).decode(errors="replace")

    def is_end(self, token):
        return token == 256

    def read(self, kept, tokens, asked):
        self.tokens[kept:] = tokens
        assert len(self.tokens) <= self.context
        if kept == 0:
            body = bytes(self.tokens).partition(b" -->")[0]
            self.script = body + b" --> " + self.write(body.decode()).encode()
        following = [[*self.script[kept + at + 1 :][:1], 256][0] for at in asked]
        return (np.arange(257) == np.array(following)[:, None]).astype(np.float32)


def refiner_with(model, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(refining, "load_model", lambda *_: model)
        return refining.Refiner(refining.RefineOptions("faulty", threads=1, **options))
