"""The errors that a refiner is trained on."""

import random
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from benchmarks.simple_labels import count_kinds
from metrics.words import Labelled
from refine.training.simulation import degrade, mixed_errors, offset

TEXT = "Do you have any fever? No. Okay. And a cough, at night? Yes, I do cough a lot. "
WORDS = (TEXT * 9).split()
SPEAKERS = list(map(int, "000001000000111111")) * 9


@given(
    st.lists(st.tuples(st.sampled_from(["so", "No."]), st.integers(0, 2)), min_size=1),
    st.integers(),
)
def test_every_word_keeps_one_label(rows, seed):
    words, speakers = zip(*rows, strict=True)
    assert len(mixed_errors(words, speakers, random.Random(seed))) == len(words)


def test_every_kind_of_real_error_is_made_and_severity_scales_them():
    def kinds(severity):
        labels = (degrade(WORDS, SPEAKERS, random.Random(seed), severity) for seed in range(60))
        return sum((count_kinds(Labelled(WORDS, own), SPEAKERS)[0] for own in labels), Counter())

    usual = kinds(1)
    assert {"whole turn", "inside a turn", "edge, at punctuation", "edge, inside a phrase"} <= {
        *usual
    }
    assert 2 * kinds(0.2).total() < usual.total()


def test_labels_come_early_or_late():
    assert offset([0, 0, 1, 2], 1) == [0, 0, 0, 1]
    assert offset([0, 0, 1, 2], -1) == [0, 1, 2, 2]
