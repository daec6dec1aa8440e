from dataclasses import replace

import pytest
from transcripts import said

from sat.transcript import Turn
from sat.words.sentences import mend_joins


def mended(first, second, pause=0.7, speakers="11", language="en"):
    """The text of two windows, with a turn for each."""
    words = said(None, first, 0)
    end = words[-1].end
    words += said(None, second, end + pause)
    turns = [Turn(0, end, speakers[0]), Turn(end + pause, words[-1].end, speakers[1])]
    words = [replace(word, language=language) for word in words]
    return "".join(word.text for word in mend_joins(words, [0, end + pause], turns)).strip()


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("Did you hurt yourself?", "when you fell?", "Did you hurt yourself when you fell?"),
        ("Okay. Um and um", "Have you been sick?", "Okay. Um and um have you been sick?"),
        ("It is moulded and", "Produced.", "It is moulded and produced."),
    ],
)
def test_a_sentence_runs_on_where_only_one_window_ends_it(first, second, expected):
    assert mended(first, second) == expected
    assert mended(first, second, pause=5) == f"{first} {second}"
    assert mended(first, second, speakers="12") == f"{first} {second}"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("It hurts.", "Does it?"),
        ("Okay.", "and then?"),
        ("So I think", "Okay."),
        ("And then", "I'm off."),
        ("We met on", "Monday morning."),
        ("I take", "Lisinopril daily."),
        ("Tell Mark that I asked", "Mark first."),
        ("It runs on the", "TV set."),
    ],
)
def test_names_replies_and_real_sentence_ends_stay(first, second):
    assert mended(first, second) == f"{first} {second}"


def test_other_languages_go_by_how_the_word_is_written_elsewhere():
    assert mended("Er kam und ging", "Und kam.", language="de") == "Er kam und ging und kam."
    assert mended("Er kam in das", "Haus zurück.", language="de") == "Er kam in das Haus zurück."


def test_no_words_give_none():
    assert mend_joins([], [0.0], []) == []
