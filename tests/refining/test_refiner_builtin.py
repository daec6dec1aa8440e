"""The refiner that ships with sat."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import sat
from benchmarks import refiner as benchmark
from refine import evidence, tagged, tagger
from refine.training.simulation import offset
from sat.refining import models

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
LINES = [line.split() for line in (EXAMPLES / "conversation.stm").read_text().splitlines()]
WORDS = [f" {word}" for line in LINES for word in line[5:]]
SPEAKERS = [line[2] for line in LINES for _ in line[5:]]
RIGHT, LATE = (tagged.encode(WORDS, each) for each in (SPEAKERS, offset(SPEAKERS, 1)))


def test_the_shipped_sample_is_mended_by_one_command(tmp_path):
    arguments = ["refine", EXAMPLES / "late.vtt", "--llm", "builtin", "-o", tmp_path]
    done = subprocess.run([sys.executable, "-m", "sat", *arguments], capture_output=True, text=True)
    assert (
        done.returncode == 0 and "Host -> Guest: did you get started? [By] accident" in done.stderr
    )
    assert [word.speaker for word in sat.load(tmp_path / "late.vtt").words] == SPEAKERS


@pytest.mark.parametrize("late", [-1, 0, 1])
def test_labels_a_word_off_are_mended_over_many_windows(late, monkeypatch):
    monkeypatch.setattr(tagger, "BATCH", 3)
    given = tagged.encode(WORDS * 6, offset(SPEAKERS * 6, late))
    after = tagged.decode(sat.refine(given, "builtin"))[1]
    assert sum(a != b for a, b in zip(after, SPEAKERS * 6, strict=True)) <= 6 * abs(late)


@pytest.mark.parametrize(
    "text",
    [
        "<speaker:1> Hello",
        "<speaker:1> <speaker:2>",
        "<speaker:1> Any fever? <speaker:2> No.",
        "<speaker:1> And then we went to the <speaker:2> Sorry, when was that? <speaker:1> In May.",
        " ".join(f"<speaker:{who}> Yes, I am here." for who in range(40)),
    ],
    ids=["one word", "no words", "an answer", "an interruption", "a roll call"],
)
def test_right_labels_stay(text):
    assert sat.refine(text, "builtin") == text


def test_a_spurious_speaker_who_has_only_the_first_words_of_turns_is_removed():
    right = SPEAKERS * 3
    opens = [at > 0 and right[at - 1] != who for at, who in enumerate(right)]
    given = ["Spurious" if first else who for first, who in zip(opens, right, strict=True)]
    assert tagged.decode(sat.refine(tagged.encode(WORDS * 3, given), "builtin"))[1] == right


@pytest.mark.parametrize(("every", "moved"), [(4, True), (100, False)])
def test_scattered_doubts_do_not_add_up_in_a_long_transcript(every, moved):
    speakers = [0, 0, 1, 1] * 1000
    proposal = [(who, 0.0) if at % every else (1, 2.0) for at, who in enumerate(speakers)]
    assert (evidence.decide(speakers, proposal, [0.0] * len(speakers)) != speakers) == moved


@pytest.mark.parametrize(("length", "odds", "moved"), [(3, 0.6, 3), (9, 0.6, 0), (9, 1.5, 9)])
def test_a_long_run_needs_better_odds(length, odds, moved):
    proposal = [(1, odds)] * length + [(0, 0.0), (1, 9.0), (1, 0.0)]
    after = evidence.decide([0] * (length + 2) + [1], proposal, [0.0] * len(proposal))
    assert sum(after[:length]) == moved


def test_sure_words_and_words_in_another_language_stay():
    late = benchmark.as_transcript(WORDS, offset(SPEAKERS, 1))
    for change in ({"speaker_confidence": 1.0}, {"language": "de"}):
        held = replace(late, words=tuple(replace(word, **change) for word in late.words))
        assert [w.speaker for w in sat.refine(held, "builtin").words] == offset(SPEAKERS, 1)


@pytest.mark.parametrize(
    "text",
    [
        "<speaker:1> Wie geht es dir heute? Sehr <speaker:2> gut, danke. Was <speaker:1> ist das?",
        "<speaker:1> Hoe gaat het met je? Het <speaker:2> is goed. Wat <speaker:1> is dat?",
        "<speaker:1> 你好吗？我 <speaker:2> 很好。",
    ],
)
def test_another_language_is_left_alone_with_a_notice(text, notices):
    assert sat.refine(text, "builtin") == text
    assert "trained on English" in notices[-1]


def test_it_stands_in_without_the_extra(monkeypatch, notices):
    monkeypatch.setitem(sys.modules, "llama_cpp", None)
    assert models.plan() == models.Plan("builtin", 0)
    assert sat.refine(LATE) == RIGHT and "llm extra" in notices[0]


def test_it_stands_in_where_the_hub_refuses_and_the_hub_is_asked_once(mock_hub, notices):
    pytest.importorskip("llama_cpp", reason="needs the llm extra")
    assert sat.refine(LATE) == RIGHT and "hub refuses" in notices[0]
    mock_hub.requests.clear()
    assert sat.refine(LATE) == RIGHT and models.plan().name == "builtin"
    assert mock_hub.requests == []


def test_real_calls_a_word_late_are_mended_and_right_ones_stay(shared):
    refiner, wrong = sat.Refiner(sat.RefineOptions("builtin")), np.zeros(2)
    for path in (shared / "data/calls").glob("*.stm"):
        lines = map(str.split, path.read_text().splitlines())
        words, right = zip(*((word, line[2]) for line in lines for word in line[5:]), strict=True)
        late = offset(right, 1)
        same, mended = (
            [word.speaker for word in refiner(benchmark.as_transcript(words, given)).words]
            for given in (right, late)
        )
        assert same == list(right)
        wrong += [np.not_equal(each, right).sum() for each in (late, mended)]
    assert wrong[1] < 0.05 * wrong[0]


@pytest.mark.parametrize("name", ["CAR0001", "GAS0003", "MSK0001"])
def test_a_third_person_who_gives_some_of_the_answers_stays(shared, name):
    lines = [row.split() for row in (shared / f"data/calls/{name}.stm").read_text().splitlines()]
    rows = [
        (f" {word}", "Parent" if line[2] != lines[0][2] and at % 7 == 0 else line[2])
        for at, line in enumerate(lines)
        for word in line[5:]
    ]
    text = tagged.encode(*zip(*rows, strict=True))
    assert "Parent" in text and sat.refine(text, "builtin") == text


def test_training_learns_and_its_weights_give_the_same_logits_without_torch(tmp_path):
    torch = pytest.importorskip("torch", reason="needs the train extra")
    from refine.training.tagger import Example, Network, as_batch, train

    torch.manual_seed(0)
    right = [at // 7 % 3 for at in range(40)]
    pairs = (offset(right, 1), right), ([0, 1] * 20, [0, 1] * 20)
    examples = [Example(WORDS[:40], *pair, tagger.talk_lengths(pair[0])) for pair in pairs]
    network = Network(vocabulary := {"the": 1, "you": 2}, width=64)
    batch = as_batch(examples, vocabulary)
    before = network.loss(batch).item()
    assert list(train(network, lambda: batch, 15))[-1] == 15
    assert network.loss(batch).item() < 0.8 * before
    (tmp_path / "weights").write_bytes(network.to_bytes())
    ours = tagger.Tagger(tmp_path / "weights").logits(batch.encoded, batch.given, batch.lengths)
    assert np.allclose(ours, network(batch).detach().numpy(), atol=0.02)
