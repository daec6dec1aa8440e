import json
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transcripts import at_once, said, spoken

from sat.formats import FORMATS
from sat.layout.readable import disfluent, omitted, shown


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
        ("You need to r run, or use opio opioids.", "You need to run, or use opioids."),
        ("From the sh just from breathing.", "From the just from breathing."),
        ("Sick for uh it i it feels like weeks.", "Sick for it feels like weeks."),
        ("I I I can. And and it it's the the end.", "I can. And it's the end."),
        ("Is it one that that I had?", "Is it one that I had?"),
        ("Yeah, like yeah, like a lot.", "Yeah, like a lot."),
        ("I, I think we, we left.", "I think we left."),
        ("I ca I can't see any anything.", "I can't see anything."),
        ("Have you uh have you been on the on the left?", "Have you been on the left?"),
        ("When did this, when did this start?", "When did this start?"),
        ("We we had a we had a dog.", "We had a dog."),
        ("Say what they what they've done.", "Say what they've done."),
        ("Did you hurt yourself? um when you fell?", "Did you hurt yourself when you fell?"),
        ("Okay. um and how? does it hurt?", "Okay. And how? Does it hurt?"),
        ("Okay Um and um Have you been?", "Okay and have you been?"),
        (
            "We saw um The Hague on uh Monday and uh I left.",
            "We saw The Hague on Monday and I left.",
        ),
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
        "Uh uh. Mm mm.",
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
        "I had had that that day, and I know that that is so so good.",
        "It was very very bad, a long long time, really really.",
        "No, no, no, no no. Yeah yeah, bye bye.",
        "Call five five five, one two one two, or 7 7 on 4 4.",
        "It is A A R O N, or b e r g, or L L C.",
        "If you press it it hurts, so I told you you were right.",
        "Come in in the morning. What it is is what we do do.",
        "When I eat I eat fast. I saw the doctor, the doctor said so.",
        "It went on over and over and over, and more and more and more.",
        "I can, can you? It is where I want to be, to be honest.",
        "If you can you can go, and if you have to you have to stay.",
        "I see, I see. Have you? Have you been to Bora Bora?",
        "Will will come. Al always says that IT it is.",
        "We sell pens, etc. and open at 9 a.m. every day... or so.",
        'He asked "Why?" and left.',
        [" It", " is", " in", " in", "-house", " use."],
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
        ("de", "Ich habe ich habe die die da sind.", "Ich habe die die da sind."),
        ("fr", "Nous nous levons, je p- pense.", "Nous nous levons, je pense."),
        ("id", "Pelan pelan saja.", "Pelan pelan saja."),
        ("zh", ["我们", "讨论", "一下", "讨论", "一下", "吧。"], "我们讨论一下讨论一下吧。"),
        (None, "Um, yes.", "Um, yes."),
    ],
)
def test_fillers_belong_to_a_language(language, verbatim, fluent):
    assert read(("1", verbatim), language=language) == [fluent]


@pytest.mark.parametrize(
    ("verbatim", "confidence", "fluent"),
    [
        ("Do you s smoke?", 0.6, "Do you smoke?"),
        ("You were e drinking.", 0.6, "You were drinking."),
        ("How many n sorry, go on.", 0.6, "How many sorry, go on."),
        ("Say x is odd.", 0.6, "Say x is odd."),
        ("I use e cigarettes.", 0.95, "I use e cigarettes."),
        ("A vitamin d deficiency.", 0.6, "A vitamin d deficiency."),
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


def test_text_without_capitals_keeps_its_i_and_gets_none():
    assert read(("1", "so i informed them. they left")) == ["so i informed them. they left"]


def test_a_sentence_has_its_capital_though_its_filler_went_to_another():
    lines = ("1", "Yes."), ("2", "Okay. Um"), ("1", "have you been?")
    assert read(*lines) == ["Yes.", "Okay.", "Have you been?"]


def test_a_sentence_that_is_taken_up_again_gets_no_capital():
    lines = ("1", "We went to"), ("2", "Where was it? Um"), ("1", "the coast.")
    assert "the coast." in " ".join(read(*lines))


def test_one_speakers_word_is_no_repetition_of_anothers():
    assert read(("1", "It was the"), ("2", "the end.")) == ["It was the", "The end."]


def test_a_word_with_keep_stays_and_changes_the_verdict_on_no_other():
    words = said("1", "Um I I r run.", 0)
    words[1], words[3] = replace(words[1], keep=True), replace(words[3], keep=True)
    transcript = at_once(words, language="en")
    assert transcript.clean_text == "I I r run."
    assert [paragraph.text for paragraph in transcript.clean_paragraphs] == ["I I r run."]
    assert transcript.text == "Um I I r run."
    assert (disfluent(words, "en"), omitted(words, "en")) == ({0, 1, 3}, {0})


def test_a_pause_that_fillers_break_up_ends_no_paragraph():
    start, end = said("1", "Okay.", 0), said("1", "have you?", 4.5)
    filled = at_once(start, said("1", "Um", 2), end, language="en")
    assert [paragraph.text for paragraph in filled.clean_paragraphs] == ["Okay. Have you?"]
    assert len(at_once(start, end, language="en").clean_paragraphs) == 2


def test_a_turn_that_is_only_a_hesitation_leaves_no_paragraph():
    assert read(("1", "We left."), ("2", "Uh,"), ("1", "It rained.")) == ["We left. It rained."]


@pytest.mark.parametrize("format", [name for name in FORMATS if name not in ("rttm", "docx")])
def test_only_the_formats_for_readers_leave_anything_out(format):
    transcript = replace(spoken(("1", "So erm yes.")), language="en")
    content = transcript.render(format)
    assert bool(re.search(rb"\berm\b", content)) != FORMATS[format].styled
    assert json.loads(transcript.render("json"))["words"][1]["text"] == " erm"


SAID = "we We left, The the end. so it a Why? I very uh Um, um. th- hmm, w r run e"
TALK = st.lists(
    st.tuples(st.sampled_from("12"), st.lists(st.sampled_from(SAID.split()), min_size=1))
)


def talk(lines):
    return replace(spoken(*((who, " ".join(words)) for who, words in lines)), language="en")


@given(TALK)
def test_cleaning_changes_no_letter_and_loses_no_word_that_is_said_once(lines):
    def letters(text):
        return text.strip(" ,.?-").lower()

    words = talk(lines).words
    clean = shown(words, "en")
    assert clean.keys() == set(range(len(words))) - omitted(words, "en")
    assert all(letters(text) == letters(words[index].text) for index, text in clean.items())
    real = {letters(word.text) for word in words} - {"uh", "um", "th", "hmm", "w", "r", "e"}
    assert real <= set(map(letters, clean.values()))
