"""The model's odds against the audio's, and the errors that a model is trained on."""

import math

import pytest
from refiner_writer import Writer, refiner_with

from refine import tagged
from sat.transcript import Transcript, Word

SWALLOWED = "<speaker:1> Any fever? Not really. And a cough? <speaker:2> Yes."
MENDED = "<speaker:1> Any fever? <speaker:2> Not really. <speaker:1> And a cough? <speaker:2> Yes."
WORDS, BEFORE = tagged.decode(SWALLOWED)
AFTER = tagged.decode(MENDED)[1]


class Believer(Writer):
    """It prefers each token of `text` to any other by these log-odds."""

    def __init__(self, text, odds):
        super().__init__(lambda body: text)
        self.odds = odds

    def read(self, kept, tokens, asked):
        return self.odds * super().read(kept, tokens, asked)


def refined(odds, reply, **options):
    """The speakers, where the audio has the confidences `reply` in "Not really."."""
    confidences = [1, 1, *reply, 1, 1, 1, 1]
    rows = enumerate(zip(WORDS, BEFORE, confidences, strict=True))
    words = tuple(Word(text, at, at + 1, who, 0.9, sure) for at, (text, who, sure) in rows)
    after = refiner_with(Believer(MENDED, odds), **options).transcript(Transcript(words))
    return [word.speaker for word in after.words]


def confidence_at(bar):
    return 1 / (1 + math.exp(-bar))


@pytest.mark.parametrize(("odds", "wanted"), [(1.5, BEFORE), (2.5, AFTER)])
def test_the_stronger_evidence_wins(odds, wanted):
    assert refined(odds, [confidence_at(2)] * 2) == wanted


@pytest.mark.parametrize(("odds", "wanted"), [(1.0, BEFORE), (2.0, AFTER)])
def test_a_reply_moves_whole_or_not_at_all(odds, wanted):
    assert refined(odds, [confidence_at(0), confidence_at(3)]) == wanted


@pytest.mark.parametrize("reply", [(0.95, 0.5), (0.5, 0.95)])
def test_no_odds_move_a_word_above_sure(reply):
    assert refined(50, reply, sure=0.9) == BEFORE
    assert refined(50, reply) == AFTER


def test_sure_at_one_lets_strong_odds_move_any_word():
    assert refined(50, (1, 1)) == refined(3, (1, 1), sure=1) == BEFORE
    assert refined(50, (1, 1), sure=1) == AFTER


@pytest.mark.parametrize(("bar", "wanted"), [(0.0, AFTER), (0.1, BEFORE)])
def test_a_freely_written_change_counts_as_even_odds(bar, wanted):
    assert refined(50, [confidence_at(bar)] * 2, decoder="free") == wanted


def test_doubt_in_the_audio_alone_moves_nothing():
    rows = enumerate(zip(WORDS, BEFORE, strict=True))
    words = tuple(Word(text, at, at + 1, who, 0.9, 0.05) for at, (text, who) in rows)
    after = refiner_with(Believer(SWALLOWED, 0.1)).transcript(Transcript(words))
    assert [word.speaker for word in after.words] == BEFORE


def test_people_who_talk_at_once_are_shown_a_sentence_at_a_time():
    rows = [(" We", "a"), (" should", "a"), (" That", "b"), (" go.", "a"), (" works.", "b")]
    words = tuple(Word(text, at / 5, at / 5 + 0.4, who) for at, (text, who) in enumerate(rows))
    shown = []
    model = Writer(lambda body: shown.append(body) or body)
    after = refiner_with(model).transcript(Transcript(words))
    assert shown == ["<speaker:1> We should go. <speaker:2> That works."]
    assert [(word.text, word.speaker) for word in after.words] == rows
