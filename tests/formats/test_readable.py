import json
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transcripts import at_once, said, spoken

from sat.formats import FORMATS


def read(*lines, language="en", **style):
    transcript = replace(spoken(*lines), language=language)
    text = transcript.render("txt", times=False, **style).decode()
    return [line.partition(": ")[2] for line in text.splitlines() if line]


@pytest.mark.parametrize(
    ("verbatim", "fluent"),
    [
        ("Um, let me see.", "Let me see."),
        ("Fine. Uh, um, we left.", "Fine. We left."),
        ("Uh, iPhones sell.", "iPhones sell."),
        ("Could you, um, remind me?", "Could you remind me?"),
        ("Thank you, um, John.", "Thank you, John."),
        ("It was the, uh, last one.", "It was the last one."),
        ("Three in Europe, uh, two in Tokyo.", "Three in Europe, two in Tokyo."),
        ("We left and uh came back, um.", "We left and came back."),
        ("Was it, uh? Yes.", "Was it? Yes."),
        ("Hmm, that is odd.", "That is odd."),
        ("Th- the end of th the road.", "The end of the road."),
        ("W- uh, we had a prob- problem, so w we left.", "We had a problem, so we left."),
        ("N no, nothing f for it.", "No, nothing for it."),
        ("It was wh- a dog.", "It was a dog."),
    ],
)
def test_fillers_and_broken_words_go_and_the_gap_is_mended(verbatim, fluent):
    assert read(("1", verbatim)) == [fluent]
    assert read(("1", verbatim), verbatim=True) == [verbatim]


@pytest.mark.parametrize(
    "text",
    [
        "Mm-hmm.",
        [" Uh", "-huh", ",", " yes."],
        "Uh huh, and uh oh.",
        "Mm hmm, yes.",
        "Hmm.",
        "Mm. Hm? Uh?",
        "Ah, good, eh?",
        "A 5 mm nail, or five mm more.",
        "To err is human, in the ER too.",
        "We heard Umm Kulthum with Dr. Um, twice.",
        'He said "um" twice.',
        "Both pre- and post-war, x- and y-axes.",
        "I was going to- never mind.",
        "It is in inches, a an be because he heard.",
        "A vitamin d deficiency, on St Stephen's day.",
        "I I had had that that day.",
    ],
)
def test_a_real_word_or_a_reply_is_never_dropped(text):
    assert read(("1", text)) == read(("1", text), verbatim=True)


@pytest.mark.parametrize(
    ("language", "verbatim", "fluent"),
    [
        ("de", "Ähm, er kommt eh um acht.", "Er kommt eh um acht."),
        ("nl", "Eh, er is er een.", "Er is er een."),
        ("pt", "Um dia em casa.", "Um dia em casa."),
        ("es", "Em, ¿qué tal, eh?", "¿Qué tal, eh?"),
        ("fr", "Euh, il a eu peur.", "Il a eu peur."),
        ("zh", ["呃，", "他", "呃", "逆", "了。"], "他呃逆了。"),
        ("ja", ["えーと、", "はい。"], "はい。"),
        (None, "Um, yes.", "Um, yes."),
    ],
)
def test_fillers_belong_to_a_language(language, verbatim, fluent):
    assert read(("1", verbatim), language=language) == [fluent]


@pytest.mark.parametrize(
    ("verbatim", "confidence", "fluent"),
    [
        ("Do you s smoke?", 0.6, "Do you smoke?"),
        ("A vitamin d deficiency.", 0.95, "A vitamin d deficiency."),
        ("I write C code.", 0.6, "I write C code."),
        ("There are n nodes.", 0.6, "There are n nodes."),
    ],
)
def test_an_unsure_letter_before_its_word_is_a_stutter(verbatim, confidence, fluent):
    words = [replace(word, confidence=confidence) for word in said("1", verbatim, 0)]
    text = at_once(words, language="en").render("txt", times=False).decode()
    assert text == f"Speaker 1: {fluent}\n"


def test_each_words_own_language_decides():
    german = [replace(word, language="de") for word in said("1", "Um acht.", 0)]
    transcript = at_once(german, said("1", "Um, fine.", 1), language="en")
    assert transcript.render("txt", times=False) == b"Speaker 1: Um acht. Fine.\n"


def test_a_turn_that_is_only_a_hesitation_leaves_no_paragraph():
    assert read(("1", "We left."), ("2", "Uh,"), ("1", "It rained.")) == ["We left. It rained."]


@pytest.mark.parametrize("format", [name for name in FORMATS if name not in ("rttm", "docx")])
def test_only_the_formats_for_readers_leave_anything_out(format):
    transcript = replace(spoken(("1", "So erm yes.")), language="en")
    content = transcript.render(format)
    assert bool(re.search(rb"\berm\b", content)) != FORMATS[format].styled
    assert json.loads(transcript.render("json"))["words"][1]["text"] == " erm"


REAL = ["we", "left,", "The", "end.", "so", "it", "a", "Why?"]


@given(st.lists(st.sampled_from([*REAL, "uh", "Um,", "um.", "th-", "hmm,", "w"]), min_size=1))
def test_the_real_words_all_stay_in_order(words):
    def real(text):
        bare = [word.strip(",.?").lower() for word in text.split()]
        return [word for word in bare if word not in ("uh", "um", "th-", "hmm", "w")]

    assert real(" ".join(read(("1", " ".join(words))))) == real(" ".join(words))
