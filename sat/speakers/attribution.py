"""Give each word a speaker: the best path through who was speaking, with sentences kept whole.

Word times and turn edges are both a little wrong, so a word near a change can't be settled by
overlap alone. Speakers tend to change at sentence ends and pauses, and that settles most.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from kaldi_stage.types import Diarization, Floats, Ints
from sat.punctuation import CLAUSE_ENDS, CLOSERS, SENTENCE_ENDS
from sat.transcript import Turn, Word, spans_by_speaker

SHORTEST_WORD = 0.1  # seconds; a shorter one is widened about its middle
NEARNESS = 0.03  # What being next to a speaker's turn counts for, where being inside counts 1.
NEAR_SECONDS = 0.2
FULL_WORD_SECONDS = 0.3  # A longer word is no more evidence than this.
# What a change of speaker costs, in nats.
AFTER_SENTENCE = 0.3
AFTER_CLAUSE = 2.0
INSIDE_CLAUSE = 5.0
PAUSE_SECONDS = 0.3  # Each pause of this length takes the cost 1/e of the way to a sentence end's.


def attribute_words(
    words: Sequence[Word], evidence: Diarization | Sequence[Turn]
) -> tuple[Word, ...]:
    """The same words, each with a speaker and the chance that it is the right one."""
    if isinstance(evidence, Diarization):
        turns = [Turn(start, end, str(speaker + 1)) for start, end, speaker in evidence.turns]
    else:
        turns = list(evidence)
    if not words or not turns:
        return tuple(replace(word, speaker="1", speaker_confidence=None) for word in words)
    spoken = {speaker: np.array(own) for speaker, own in spans_by_speaker(turns).items()}
    spans = _widened(np.array([(word.start, word.end) for word in words]))
    if isinstance(evidence, Diarization):
        talk = [_activity_in(spans, evidence, int(speaker) - 1) for speaker in spoken]
    else:
        talk = [_overlap_with(spans, own) for own in spoken.values()]
    distance = [_distance_to(spans, own) for own in spoken.values()]
    fit = _fit(spans, np.transpose(talk), np.transpose(distance))
    costs = np.array([_change_cost(before, after) for before, after in pairwise(words)])
    speakers, chances = list(spoken), _posteriors(fit, costs)
    return tuple(
        replace(word, speaker=speakers[best], speaker_confidence=round(float(chance[best]), 3))
        for word, best, chance in zip(words, _best_path(fit, costs), chances, strict=True)
    )


def _widened(spans: Floats) -> Floats:
    lack = (SHORTEST_WORD - np.diff(spans)).clip(min=0)
    return spans + lack * [-0.5, 0.5]


def _activity_in(spans: Floats, diarization: Diarization, speaker: int) -> Floats:
    so_far = np.r_[0, np.cumsum(diarization.activity[:, speaker], dtype=float)] * diarization.step
    return np.diff(np.interp(spans / diarization.step, np.arange(len(so_far)), so_far))[:, 0]


def _overlap_with(spans: Floats, turns: Floats) -> Floats:
    so_far = np.cumsum(np.diff(turns) * [0, 1])
    return np.diff(np.interp(spans, turns.ravel(), so_far))[:, 0]


def _distance_to(spans: Floats, turns: Floats) -> Floats:
    following = np.searchsorted(turns[:, 1], spans[:, 0])
    since = spans[:, 0] - np.r_[-np.inf, turns[:, 1]][following]
    until = np.r_[turns[:, 0], np.inf][following] - spans[:, 1]
    return np.minimum(since, until).clip(min=0)


def _fit(spans: Floats, talk: Floats, distance: Floats) -> Floats:
    """[words, speakers]: log-likelihoods, with each word's best at 0."""
    seconds = np.diff(spans)
    support = np.log(talk / seconds + NEARNESS / (1 + distance / NEAR_SECONDS))
    weight = np.sqrt((seconds / FULL_WORD_SECONDS).clip(max=1))
    return weight * (support - support.max(axis=1, keepdims=True))


def _change_cost(before: Word, after: Word) -> float:
    text = before.text.rstrip(CLOSERS)
    if text.endswith(SENTENCE_ENDS):
        return AFTER_SENTENCE
    cost = AFTER_CLAUSE if text.endswith(CLAUSE_ENDS) else INSIDE_CLAUSE
    pause = max(0.0, after.start - before.end)
    return AFTER_SENTENCE + (cost - AFTER_SENTENCE) * float(np.exp(-pause / PAUSE_SECONDS))


def _best_path(fit: Floats, costs: Floats) -> Ints:
    """Viterbi. Every change costs the same, so it can only come from the best speaker so far."""
    scores = fit.copy()
    for i, cost in enumerate(costs):
        scores[i + 1] += np.maximum(scores[i], scores[i].max() - cost)
    path = scores.argmax(axis=1)
    for i in reversed(range(len(costs))):
        if scores[i, path[i + 1]] >= scores[i].max() - costs[i]:
            path[i] = path[i + 1]
    return path


def _posteriors(fit: Floats, costs: Floats) -> Floats:
    """[words, speakers], by the forward-backward algorithm."""
    likelihood, change = np.exp(fit), np.exp(-costs)
    chances = _messages(likelihood, change) * _messages(likelihood[::-1], change[::-1])[::-1]
    chances *= likelihood
    return chances / chances.sum(axis=1, keepdims=True)


def _messages(likelihood: Floats, change: Floats) -> Floats:
    """What the words before each one say about its speaker."""
    messages = np.ones_like(likelihood)
    for i, odds in enumerate(change):
        belief = messages[i] * likelihood[i]
        messages[i + 1] = odds + (1 - odds) * belief / belief.sum()
    return messages
