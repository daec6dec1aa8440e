"""Planted copies and unused dimensions are found, and nothing else is."""

import numpy as np
import pytest

from sat.models import pruning

WIDTH = 96


@pytest.fixture
def normal():
    rng = np.random.default_rng(0)
    return lambda *shape: rng.standard_normal(shape, np.float32)


def normalised(x):
    return (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)


def test_a_folded_layer_gives_the_outputs_of_the_norm_and_the_layer(normal):
    weight, bias, gain, shift = normal(7, WIDTH), normal(7), normal(WIDTH), normal(WIDTH)
    x, rows = normalised(normal(20, WIDTH)), pruning.folded(weight, bias, gain, shift)
    expected = (x * gain + shift) @ weight.T + bias
    np.testing.assert_allclose(x @ rows[:, :-1].T + rows[:, -1], expected, atol=1e-4)


def test_copies_are_grouped_with_their_own_kind(normal):
    rows = normal(1000, WIDTH + 1)
    rows[200:600] = rows[200] + 0.01 * normal(400, WIDTH + 1)
    rows[600:700] = rows[600] + 0.01 * normal(100, WIDTH + 1)
    copies, groups = pruning.copied_neurons(rows, multiple=16)
    assert copies.tolist() == list(range(204, 700))
    assert groups.sum(axis=1).tolist() == [1] * 496 and groups.shape[1] <= pruning.GROUPS
    assert not (groups[copies < 600].any(axis=0) & groups[copies >= 600].any(axis=0)).any()


@pytest.mark.parametrize("scale", [0, 1])
def test_a_layer_without_copies_is_left_whole(normal, scale):
    assert not len(pruning.copied_neurons(scale * normal(400, WIDTH + 1), multiple=16)[0])


@pytest.mark.parametrize("rank", [0, 5, 32])
def test_a_head_is_narrowed_to_its_rank_and_keeps_its_scores(normal, rank):
    queries, keys = normal(32, rank) @ normal(rank, WIDTH) / WIDTH, normal(32, WIDTH) / WIDTH**0.5
    to_query, to_key = pruning.narrowed_head(queries, keys)
    assert to_query.shape == to_key.shape == (rank, 32)
    narrow = (to_query @ queries).T @ (to_key @ keys)
    np.testing.assert_allclose(narrow, queries.T @ keys, atol=1e-5)
