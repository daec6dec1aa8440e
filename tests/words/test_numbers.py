from dataclasses import replace

import pytest
from transcripts import said

from sat.words.numbers import uniform_numbers


def english(text, start=0):
    return [replace(word, language="en") for word in said(None, text, start)]


def written(words):
    return "".join(word.text for word in uniform_numbers(words)).strip()


@pytest.mark.parametrize(
    ("heard", "expected"),
    [
        ("I'm thirty-nine, he was forty five.", "I'm 39, he was 45."),
        ("Twelve people, on a scale of 1 to 10.", "12 people, on a scale of one to ten."),
        (
            "8. It was 3 days, or ten to fifteen years.",
            "Eight. It was three days, or ten to 15 years.",
        ),
        ("A hundred and twenty over eighty?", "120 over 80?"),
        ("In two thousand and nine, fifteen hundred left.", "In 2009, 1500 left."),
        ("It is twenty five thousand, or twenty million.", "It is 25,000, or 20 million."),
        ("It was thirty eight point five degrees.", "It was 38.5 degrees."),
        ("Between twenty and thirty.", "Between 20 and 30."),
    ],
)
def test_numbers_are_words_up_to_ten_and_digits_above(heard, expected):
    assert written(english(heard)) == expected
    assert written(english(expected)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "In nineteen ninety five, on the twenty first, at eleven thirty or twelve o'clock.",
        "Twenty thirty minutes, twenty four seven, in nineteen oh five.",
        "Call five five five one two, or 9 1 1.",
        "Take 5 mg at 3 p.m. or 4 am on May 5 or 6 June, with the iPhone 7.",
        "It is 3.5, 7%, $5, 10:30, 05 or 2nd.",
        "At one point two came, a hundred or a few thousand.",
        "Between one hundred and two hundred.",
    ],
)
def test_what_may_be_no_plain_number_stays(text):
    assert written(english(text)) == text


def test_a_number_takes_the_times_of_its_words_and_the_least_confidence():
    words = [
        replace(w, confidence=c) for w, c in zip(english("forty five."), (0.9, 0.6), strict=True)
    ]
    (number,) = uniform_numbers(words)
    assert (number.text, number.start, number.end, number.confidence) == (" 45.", 0, 0.6, 0.6)


def test_a_number_spans_no_pause_no_piece_of_a_word_and_no_other_language():
    assert written(english("twenty") + english("five", 3)) == "20 five"
    assert (
        written([replace(w, text=t) for w, t in zip(english("a b"), (" 3", ".5"), strict=True)])
        == "3.5"
    )
    assert written([replace(word, language="de") for word in english("3 Tage")]) == "3 Tage"
