"""Give each word a speaker: from who was speaking, the phrase's own voice, and the text.

Word times and turn edges are both a little wrong, so a word near a change can't be settled by
overlap alone. The words form a chain, in which speakers tend to change at sentence ends and pauses.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from kaldi_stage.types import Diarization, Floats
from sat.speakers.changes import change_cost
from sat.speakers.confidence import calibrated
from sat.speakers.diarizing import to_turns
from sat.speakers.listening import Listener
from sat.speakers.phrases import parts, phrases, strands
from sat.transcript import Turn, Word, spans_by_speaker

SHORTEST_WORD = 0.1  # seconds; a shorter one is widened about its middle
NEARNESS = 0.03  # What being next to a speaker's turn counts for, where being inside counts 1.
NEAR_SECONDS = 0.2
FULL_WORD_SECONDS = 0.3  # A longer word is no more evidence than this.
SHORT_PHRASE = 1.5  # seconds; a shorter phrase is listened to by itself...
CROWDED = 0.1  # ...and so is one with this much of other voices in it.
TRUST = 0.7  # in the diarizer's activity, where turns that were given have 1...
TRUST_IN_DOUBT = 0.1  # ...and in such a phrase
VOICE = 7.5  # nats against a speaker for a phrase that is wholly in another's voice
HINT = 0.75  # nats for the speaker in whose turn a word was heard


@dataclass(frozen=True, eq=False)
class Chain:
    """All the evidence about some words' speakers."""

    words: Sequence[Word]
    speakers: Sequence[str]
    strands: Sequence[Sequence[int]]  # The words of each follow one another.
    fit: Floats  # [words, speakers]: log-likelihoods
    voice_seconds: Floats | None  # behind each of the diarizer's speakers; None for given turns

    def attribute(self, without: Collection[str] = ()) -> tuple[Word, ...]:
        """The words, each with its likeliest speaker and the chance that it is the right one."""
        if not self.words:
            return ()
        fit = np.where([speaker in without for speaker in self.speakers], -np.inf, self.fit)
        chances = np.empty_like(fit)
        for strand in map(list, filter(None, self.strands)):
            pairs = pairwise(self.words[index] for index in strand)
            costs = np.array([change_cost(*pair) for pair in pairs])
            if self.voice_seconds is None:  # The text may tidy given turns, but adds no change.
                costs = costs.clip(min=0)
            chances[strand] = _posteriors(fit[strand], costs)
        best, sure = chances.argmax(axis=1), chances.max(axis=1)
        if self.voice_seconds is not None:
            sure = calibrated(sure, self.voice_seconds[best])
        return tuple(
            replace(word, speaker=self.speakers[who], speaker_confidence=round(chance, 3))
            for word, who, chance in zip(self.words, best, sure.tolist(), strict=True)
        )


def attribute_words(
    words: Sequence[Word],
    evidence: Diarization | Sequence[Turn],
    hinted: bool = False,
) -> tuple[Word, ...]:
    """The same words, each with a speaker. If they are `hinted`, any that they have is evidence."""
    if not (evidence.turns if isinstance(evidence, Diarization) else evidence):
        return tuple(replace(word, speaker="1", speaker_confidence=None) for word in words)
    return weigh(words, evidence, hinted).attribute()


def weigh(
    words: Sequence[Word],
    evidence: Diarization | Sequence[Turn],
    hinted: bool = False,
    listen: Listener | None = None,
) -> Chain:
    """`evidence` has a turn at least. `listen` hears the phrases that are in doubt."""
    words = words if hinted else [replace(word, speaker=None) for word in words]
    found = evidence if isinstance(evidence, Diarization) else None
    turns = to_turns(evidence) if isinstance(evidence, Diarization) else evidence
    spoken = {speaker: np.array(own) for speaker, own in spans_by_speaker(turns).items()}
    spans = _widened(np.reshape([(word.start, word.end) for word in words], (-1, 2)))
    columns = [int(speaker) - 1 for speaker in spoken] if found else []
    if found:
        talk = [_activity_in(spans, found, column) for column in columns]
    else:
        talk = [_overlap_with(spans, own) for own in spoken.values()]
    activity = np.transpose(talk) / np.diff(spans)  # [words, speakers]
    distance = np.transpose([_distance_to(spans, own) for own in spoken.values()])
    fit, apart = _fit(spans, activity, distance), strands(words)
    if found and listen and len(spoken) > 1:
        main, *asides = (list(_in_doubt(words, own, spans, activity)) for own in apart)
        trust = np.full((len(words), 1), TRUST)
        trust[[index for own in (main, *asides) for phrase in own for index in phrase]] = (
            TRUST_IN_DOUBT
        )
        # An x-vector holds the louder voice, and so says nothing of what was said under it.
        fit = trust * fit - VOICE * _misfit(main, spans, listen, found.voices[columns])
    fit += HINT * np.reshape([[word.speaker == s for s in spoken] for word in words], fit.shape)
    seconds = found.voice_seconds[columns] if found else None
    return Chain(words, list(spoken), apart, fit, seconds)


def _in_doubt(
    words: Sequence[Word], strand: Sequence[int], spans: Floats, activity: Floats
) -> Iterator[list[int]]:
    """Short phrases, which a piece can swallow, and the parts of others that lie in overlap."""
    for phrase in phrases(words, strand):
        short = spans[phrase[-1], 1] - spans[phrase[0], 0] < SHORT_PHRASE
        for part in parts(words, phrase):
            heard = activity[part].mean(axis=0)
            if short or heard.sum() - heard.max() > CROWDED:
                yield part


def _misfit(doubtful: list[list[int]], spans: Floats, listen: Listener, voices: Floats) -> Floats:
    """[words, speakers]: each phrase's distance from each voice, shared out among its words."""
    edges = np.reshape([(spans[own[0], 0], spans[own[-1], 1]) for own in doubtful], (-1, 2))
    misfit = np.zeros((len(spans), len(voices)))
    for own, distance in zip(doubtful, listen(edges, voices), strict=True):
        seconds = np.diff(spans[own])
        misfit[own] = distance * seconds / seconds.sum()
    return misfit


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


def _fit(spans: Floats, activity: Floats, distance: Floats) -> Floats:
    """[words, speakers]: log-likelihoods, from who was speaking."""
    weight = np.sqrt((np.diff(spans) / FULL_WORD_SECONDS).clip(max=1))
    return weight * np.log(activity + NEARNESS / (1 + distance / NEAR_SECONDS))


def _posteriors(fit: Floats, costs: Floats) -> Floats:
    """[words, speakers], by the forward-backward algorithm."""
    likelihood, change = np.exp(fit - fit.max(axis=1, keepdims=True)), np.exp(-costs)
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
