"""Whatever a model writes, only speakers change. These stand-ins write the faults."""

import math
import random
from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from refiner_writer import Writer, refiner_with

from refine import forced, free, prompts, tagged
from refine.model import token_limit
from refine.relabel import relabel
from sat.errors import SatError
from sat.runtime.state import Store
from sat.runtime.workers import Workers
from sat.transcript import Transcript, Turn, Word


def spoil(fault, rng):
    def write(body):
        words, speakers = tagged.decode(body)
        speakers = [rng.choice("12") if rng.random() < 0.2 else who for who in speakers]
        text = tagged.encode(words, speakers)
        return {
            "moved": text + " [eod]",
            "cut short": text[: rng.randrange(len(text))],
            "looping": text[: rng.randrange(len(text))] * 50,
            "untagged": "".join(words),
            "relabelled": tagged.encode(words, [9 - int(who) for who in speakers]),
            "inventing": tagged.encode(words, [rng.choice([who, "99", "X"]) for who in speakers]),
            "noise": "".join(rng.choices([*words, "<speaker:", "1>", "\0", "[eod]"], k=30)),
        }[fault]

    return write


FAULTS = ["moved", "cut short", "looping", "untagged", "relabelled", "inventing", "noise"]
TEXTS = [" yes", " no,", " <speaker:2>", " [eod]", " -->", "好", "", " ", " two words", " \ud800"]
LABELLED = st.tuples(
    st.sampled_from(TEXTS),
    st.sampled_from(["Dr Host", "Guest", None, *map(str, range(12))]),
    st.sampled_from([None, 0.5, 1.0]),
)


@pytest.mark.parametrize("decoder", ["forced", "free"])
@given(
    labelled=st.lists(LABELLED, max_size=40),
    fault=st.sampled_from(FAULTS),
    transfer=st.sampled_from(["plain", "gated"]),
    context=st.sampled_from([150, 1000]),
    rng=st.randoms(use_true_random=True),
)
def test_words_order_and_times_never_change(decoder, labelled, fault, transfer, context, rng):
    words = tuple(
        Word(text, at, at + 0.5, who, 0.7, sure) for at, (text, who, sure) in enumerate(labelled)
    )
    before = Transcript(words, (Turn(0, 1, "Guest"),))
    model = Writer(spoil(fault, rng), context)
    after = refiner_with(model, decoder=decoder, transfer=transfer).transcript(before)

    undone = [replace(w, speaker=w.acoustic_speaker, acoustic_speaker=None) for w in after.words]
    assert tuple(undone) == words and after.turns == before.turns
    assert {w.speaker for w in after.words} <= {w.speaker for w in words}
    changed = [word for word in after.words if word.speaker != word.acoustic_speaker]
    assert all(word.speaker_confidence != 1.0 for word in changed)
    assert f"of {len(changed)} of" in after.run.notices[-1]


@pytest.mark.parametrize("decoder", ["forced", "free"])
def test_a_bad_completion_leaves_its_chunk_and_is_counted(decoder):
    speakers = list("aaabbb" * 10)
    model = Writer(lambda body: "I am sorry. " * 99)
    outcome = relabel(model, [" word"] * 60, speakers, decoder=decoder, gated=False)
    assert outcome.speakers == speakers
    assert outcome.bad == outcome.asked > 3


@pytest.mark.parametrize("decoder", ["forced", "free"])
@pytest.mark.parametrize("gated", [True, False])
def test_only_plain_transfer_lets_a_long_run_change(decoder, gated):
    words, before, wanted = [" a"] * 30, ["x"] * 10 + ["y"] * 20, ["x"] * 16 + ["y"] * 14
    model = Writer(lambda body: prompts.body(words, wanted))
    outcome = relabel(model, words, before, decoder=decoder, gated=gated)
    assert outcome.speakers == (before if gated else wanted)


@given(st.lists(st.integers(1, 10), min_size=12, max_size=12), st.integers(0, 200))
def test_the_forced_decoder_finds_the_tags_that_the_model_would_write(wanted, lookahead):
    words, speakers = [" a rather long word"] * 12, [*range(1, 11), 1, 1]
    model = Writer(lambda body: tagged.encode(words, wanted))
    proposal = forced.decode(model, words, speakers, [0.0] * 12, lookahead)
    assert [speaker for speaker, _ in proposal] == wanted


def test_a_loop_is_cut_off():
    model = Writer(lambda body: "again " * 999)
    prompt = model.format.prompt("<speaker:1> a", model)
    assert len(prompt) + len(free.generate(model, prompt)) == token_limit(prompt)


def test_a_model_is_not_asked_about_words_that_the_audio_is_sure_of():
    outcome = relabel(Writer(None), [" a"] * 50, list("xy" * 25), [math.inf] * 50)
    assert (outcome.asked, outcome.changed) == (0, 0)


def test_a_model_that_fails_gives_one_line():
    def fail(body):
        raise MemoryError

    with pytest.raises(SatError, match=r"^faulty: the model failed: MemoryError$"):
        refiner_with(Writer(fail)).text("<speaker:1> Hello <speaker:2> there")


def test_a_second_pass_with_stored_answers_needs_no_model():
    words = tuple(Word(f" w{at}", at, at + 1, "ab"[at // 5 % 2]) for at in range(80))
    model = Writer(spoil("moved", random.Random(0)))
    refiner = refiner_with(model)
    with Workers(2) as workers, closing(Store("refined twice")) as store:
        first = refiner.transcript(Transcript(words), workers.keeping(store))
        model.write = None
        assert refiner.transcript(Transcript(words), workers.keeping(store)) == first
    assert any(word.speaker != word.acoustic_speaker for word in first.words)
