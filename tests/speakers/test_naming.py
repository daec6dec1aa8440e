import numpy as np
import pytest

from kaldi_stage.embedding import BUILTIN, Embedder, unit
from kaldi_stage.types import Diarization
from sat import Run, Transcript, Turn, progress
from sat.layout.guesses import guesses
from sat.speakers.voices import Voices, name_speakers
from sat.speakers.voices.calibration import Fitted, Generic, calibration_for, fit
from sat.speakers.voices.linking import group_voices

DIM = 128
RNG = np.random.default_rng(0)
SHARED, TELEPHONE = RNG.normal(size=(2, DIM))


def people(count):
    return SHARED + RNG.normal(size=(count, DIM))


def heard(who, pieces=12, telephone=0.0):
    """The mean of a few noisy unit x-vectors of each person."""
    noise = RNG.normal(size=(pieces, *who.shape))
    return unit(who + telephone * TELEPHONE + noise).mean(axis=0)


def named(calibration, enrolled, speakers):
    voices = Voices(tuple(f"P{n}" for n in range(len(enrolled))), enrolled, calibration)
    found = Diarization((), np.zeros((0, len(speakers))), 1.0, speakers, np.ones(len(speakers)))
    return name_speakers(voices, found)


@pytest.fixture(scope="module")
def fitted():
    pool = people(100)
    halves = [[heard(pool, 3, telephone) for _ in range(2)] for telephone in (0, 0, 1)]
    return fit(np.moveaxis(halves, 2, 0), np.repeat(["a", "b"], 50), SHARED)


@pytest.mark.parametrize("size", [1, 30, 1000])
@pytest.mark.parametrize("telephone", [0, 1])
def test_strangers_stay_unnamed_however_many_are_enrolled(fitted, size, telephone):
    enrolled = heard(people(size), telephone=telephone)
    strangers = heard(people(500), pieces=30, telephone=telephone)
    assert len(named(fitted, enrolled, strangers)) <= 5


def test_people_are_named_across_channels(fitted):
    everyone = people(30)
    speakers = heard(np.r_[everyone[[7]], people(1), everyone[[2]]], telephone=1)
    assert named(fitted, heard(everyone), speakers) == {"1": "P7", "3": "P2"}


def test_half_of_a_split_speaker_gets_no_second_best_name(fitted):
    person = people(1)
    enrolled = heard(np.r_[person, person + 0.9 * RNG.normal(size=DIM)])
    halves = np.r_[heard(person, pieces=4), heard(person, pieces=40)]
    assert named(fitted, enrolled[1:], halves[:1]) == {"1": "P0"}  # The relative would pass.
    assert named(fitted, enrolled, halves) == {"2": "P0"}


def test_nobody_is_named_where_two_names_fit(fitted):
    twins = people(1).repeat(2, axis=0)
    assert named(fitted, heard(twins), heard(twins[:1])) == {}


def test_nothing_enrolled_or_nobody_speaking_names_nobody(fitted):
    assert named(fitted, np.zeros((0, DIM)), heard(people(2))) == {}
    assert named(fitted, heard(people(2)), np.zeros((0, DIM))) == {}


def test_an_unknown_network_needs_no_mean():
    everyone = people(20) + 3 * SHARED
    speakers = heard(np.r_[everyone[[4]], people(200) + 3 * SHARED], pieces=40)
    assert named(Generic(), heard(everyone), speakers) == {"1": "P4"}


def test_the_builtin_network_is_calibrated():
    """If it was retrained, run tools/calibrate_naming.py."""
    assert isinstance(calibration_for(Embedder(BUILTIN)), Fitted)


def test_campplus_is_calibrated(campplus):
    assert isinstance(calibration_for(Embedder(campplus)), Fitted)


class Table:
    """A calibration whose scores are given."""

    def __init__(self, *rows):
        self.rows = np.array(rows, float)

    def scores(self, voices, enrolled):
        return self.rows

    def names(self):
        return named(self, people(self.rows.shape[1]), people(len(self.rows)))


def test_the_other_speakers_show_what_a_stranger_scores():
    assert Table([2.6, -1.5]).names() == {}
    assert Table([2.6, -1.5], [-1.5, -1.2]).names() == {"1": "P0"}
    assert Table([2.0, -4], [-4, -4]).names() == {}
    assert Table([3.2]).names() == {"1": "P0"}
    assert Table([3.2], [1.2], [1.4]).names() == {}  # Here everybody sounds like P0.


def test_a_near_miss_is_offered_as_a_guess_and_a_stranger_is_not(fitted):
    person, other, stranger = people(3)
    enrolled, outcomes = heard(person[None]), []
    for share in np.linspace(1, 0, 30):
        voices = heard(np.array([share * person + (1 - share) * other, stranger]))
        with progress.recording() as notices:
            names = named(fitted, enrolled, voices)
        turns = Turn(0, 1, "1"), Turn(1, 2, "2")
        outcomes.append((names, guesses(Transcript(turns=turns, run=Run(notices=tuple(notices))))))
    assert outcomes[0] == ({"1": "P0"}, {}) and outcomes[-1] == ({}, {})
    assert ({}, {"1": "P0"}) in outcomes
    assert not any("2" in guess or (names and guess) for names, guess in outcomes)


def test_one_interviewer_is_linked_among_many_strangers(fitted):
    interviewer = np.repeat(people(1), 30, axis=0)
    voices = heard(np.concatenate([interviewer, people(30)]))
    groups = group_voices(voices, [*range(30)] * 2, ["1"] * 30 + ["2"] * 30, fitted)
    assert len(set(groups[:30])) == 1 and len(set(groups)) == 31
