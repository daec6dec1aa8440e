"""The metrics against plain, slow scorers written straight from the definitions."""

import random
from dataclasses import astuple
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from metrics import alignment
from metrics.alignment import align, distance
from metrics.bootstrap import compare, interval
from metrics.counts import Ratio, WordErrors
from metrics.der import der, speaker_map
from metrics.words import Labelled, cpwer, oracle, score_words

words = st.lists(st.sampled_from("abc"), max_size=14)
texts = st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("XYZ")), max_size=14).map(
    lambda said: Labelled([word for word, _ in said], [speaker for _, speaker in said])
)
spans = st.tuples(st.integers(0, 30), st.integers(0, 10)).map(lambda s: (s[0], s[0] + s[1]))
turns = st.lists(st.tuples(spans, st.sampled_from("XYZ")).map(lambda t: (*t[0], t[1])), max_size=7)


def slow_align(ref, hyp):
    cost = [[i + j for j in range(len(hyp) + 1)] for i in range(len(ref) + 1)]
    for i, said in enumerate(ref):
        for j, heard in enumerate(hyp):
            steps = cost[i][j + 1] + 1, cost[i + 1][j] + 1, cost[i][j] + (said != heard)
            cost[i + 1][j + 1] = min(steps)
    i, j, pairs = len(ref), len(hyp), []
    while i or j:
        inserted = j > 0 and cost[i][j] == cost[i][j - 1] + 1
        deleted = not inserted and i > 0 and cost[i][j] == cost[i - 1][j] + 1
        i, j = i - (not inserted), j - (not deleted)
        pairs.append([-1 if inserted else i, -1 if deleted else j])
    return cost[-1][-1], pairs[::-1]


def every_map():
    return [dict(zip("XYZ", order, strict=True)) for order in permutations("XYZ")]


def said_by(text, speaker):
    return [word for word, who in zip(text.words, text.speakers, strict=True) if who == speaker]


@given(words, words)
def test_alignment_is_the_full_tables(ref, hyp):
    assert (distance(ref, hyp), align(ref, hyp).tolist()) == slow_align(ref, hyp)


@pytest.mark.parametrize(("width", "kept_cells"), [(1, 0), (3, 0), (7, 10**9)])
def test_alignment_is_the_same_in_a_narrow_band_of_blocks(width, kept_cells, monkeypatch):
    monkeypatch.setattr(alignment, "_WIDTH", width)
    monkeypatch.setattr(alignment, "_KEPT_CELLS", kept_cells)
    rng = random.Random(width)
    for _ in range(200):
        said = rng.choices("abc", k=rng.randrange(40))
        heard = "".join(rng.choice([word] * 8 + ["", word + "a", "c"]) for word in said)
        ref, hyp = rng.sample([said, heard[rng.randrange(9) :]], 2)
        assert align(ref, hyp).tolist() == slow_align(ref, hyp)[1]


@given(texts, texts)
def test_wer_and_wder_follow_their_definitions(ref, hyp):
    cost, pairs = slow_align(ref.words, hyp.words)
    labels = [(ref.speakers[i], hyp.speakers[j]) for i, j in pairs if min(i, j) >= 0]
    wrong = min(sum(true != names[guess] for true, guess in labels) for names in every_map())
    wer, wder = score_words(ref, hyp)
    assert (wer.errors, wer.total, wder) == (cost, len(ref.words), Ratio(wrong, len(labels)))
    assert wer.insertions - wer.deletions == len(hyp.words) - len(ref.words)


@given(texts, texts)
def test_cpwer_is_that_of_the_best_permutation(ref, hyp):
    best = min(
        sum(slow_align(said_by(ref, true), said_by(hyp, guess))[0] for guess, true in names.items())
        for names in every_map()
    )
    assert cpwer(ref, hyp) == Ratio(best, len(ref.words))


@given(texts, texts)
def test_the_oracle_has_no_speaker_errors(ref, hyp):
    perfect = oracle(ref, hyp)
    wer, wder = score_words(ref, perfect)
    assert wder.errors == 0
    assert cpwer(ref, perfect).errors <= wer.errors


@given(turns, turns, st.none() | st.lists(spans, max_size=3), st.integers(0, 2), st.booleans())
def test_der_is_what_counting_each_second_gives(ref, hyp, uem, collar, skip_overlap):
    def speaking(side, t):
        return [speaker for start, end, speaker in side if start <= t < end]

    edges = [edge for start, end, _ in ref for edge in (start, end)]
    regions = [(min(edges, default=0), max(edges, default=0))] if uem is None else uem
    evaluated = [t for t in range(40) if any(start <= t < end for start, end in regions)]
    scored = [
        t
        for t in evaluated
        if not any(edge - collar <= t < edge + collar for edge in edges)
        if not (skip_overlap and len(speaking(ref, t)) > 1)
    ]

    def right(names, seconds):
        heard = [(t, names.get(guess)) for t in seconds for guess in set(speaking(hyp, t))]
        return sum(name in speaking(ref, t) for t, name in heard)

    names = speaker_map(ref, hyp, uem)
    assert right(names, evaluated) == max(right(other, evaluated) for other in every_map())
    counts = [(len(set(speaking(ref, t))), len(set(speaking(hyp, t)))) for t in scored]
    assert astuple(der(ref, hyp, uem, collar, skip_overlap)) == (
        sum(true for true, _ in counts),
        sum(max(0, true - found) for true, found in counts),
        sum(max(0, found - true) for true, found in counts),
        sum(map(min, counts)) - right(names, scored),
    )


def test_counts_pool():
    assert (Ratio(1, 1) + Ratio(0, 99)).rate == 0.01
    assert WordErrors(10, 1, 2, 3) + WordErrors(5, 1, 0, 0) == WordErrors(15, 2, 2, 3)


def test_an_interval_is_as_wide_as_theory_says():
    counts = [Ratio(i % 2, 1) for i in range(400)]
    assert interval(counts) == pytest.approx((0.5 - 1.96 * 0.025, 0.5 + 1.96 * 0.025), abs=0.004)
    assert interval(counts) == interval(counts)
    assert interval(counts[:1]) is None


def test_pairing_finds_a_small_steady_gain_under_a_wide_spread():
    before = [Ratio(10 + 15 * i, 100) for i in range(6)]
    after = [Ratio(each.errors - 1, 100) for each in before]
    result = compare(after, before)
    assert (result.difference, *result.interval) == pytest.approx([-0.01] * 3)
    assert result.p_value == pytest.approx(2 / 2**6, abs=0.006)  # Six coins fall alike.
    assert compare(before, before).p_value == 1
