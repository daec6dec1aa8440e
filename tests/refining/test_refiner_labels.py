"""The codec, chunks, transfer and gate: everything that needs no model."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refine import chunks, prompts, tagged
from refine.errors import RefineError
from refine.transfer import gate, transfer

AWKWARD = [
    "<speaker:2>",
    "\\<speaker:1>",
    "a<SPEAKER:3>b",
    "[eod]",
    "<|im_end|>",
    "-->",
    "\\",
    "é",
]
WORDS = [f" word{at}" for at in range(20)]
SPEAKERS = [1] * 10 + [2] * 10
MOVED = [1] * 12 + [2] * 8


@given(
    st.lists(
        st.tuples(
            st.sampled_from([*AWKWARD, "so,"]),
            st.sampled_from(["1", "12", "Dr Host", "<b>", "back\\", "医生"]),
        )
    )
)
def test_any_words_and_names_survive_the_codec(pairs):
    words, speakers = [" " + word for word, _ in pairs], [speaker for _, speaker in pairs]
    assert tagged.decode(tagged.encode(words, speakers)) == (words, speakers)


def test_tags_are_read_as_people_type_them():
    text = "Notes\r\n<Speaker: 1>Hello\tthere\r\n\r\n< speaker:2 > Hi<speaker:1> bye"
    assert tagged.decode(text) == (
        [" Notes", " Hello", " there", " Hi", " bye"],
        [None, "1", "1", "2", "1"],
    )


def test_a_tag_can_move_within_text_without_spaces():
    words, _ = tagged.decode("<speaker:1> 你好吗？我 <speaker:2> 很好。")
    assert tagged.encode(words, "111222") == "<speaker:1> 你好吗？ <speaker:2> 我很好。"


def test_chinese_that_is_split_into_words_stays_so():
    assert tagged.decode("<speaker:1> 你好 吗 <speaker:2> 很 好")[0] == [
        " 你好",
        " 吗",
        " 很",
        " 好",
    ]


@pytest.mark.parametrize("word", AWKWARD)
def test_the_model_sees_an_awkward_word_as_one_plain_word(word):
    body = prompts.body([" a", prompts.disarm(" " + word)], ["x", "x"])
    assert tagged.decode(body)[1] == ["1", "1"]
    assert body.count("<") == 1 and "[eod]" not in body and "-->" not in body


@pytest.mark.parametrize(
    "completion",
    [
        tagged.encode(WORDS, MOVED) + " [eod] <speaker:1> and more",
        tagged.encode(WORDS, [7 if who == 1 else 1 for who in MOVED]),
        tagged.encode([word.upper() + "," for word in WORDS], MOVED),
        tagged.encode(WORDS[:17], MOVED[:17]),
    ],
    ids=["ended", "relabelled", "restyled", "cut near its end"],
)
def test_a_moved_tag_is_transferred(completion):
    assert transfer(completion, WORDS, SPEAKERS) == MOVED


@pytest.mark.parametrize(
    "completion",
    ["", "".join(WORDS), tagged.encode(WORDS[:5], MOVED[:5]), tagged.encode(WORDS, MOVED) * 3],
    ids=["empty", "untagged", "cut short", "looping"],
)
def test_a_bad_completion_is_refused(completion):
    assert transfer(completion, WORDS, SPEAKERS) is None


def test_a_rewritten_word_carries_no_label():
    said = [" other" if at == 11 else word for at, word in enumerate(WORDS)]
    assert transfer(tagged.encode(said, MOVED), WORDS, SPEAKERS) == [1] * 11 + [2] * 9


def test_an_invented_speaker_gets_no_words():
    invented = [*MOVED[:3], 3, 3, *MOVED[5:]]
    assert transfer(tagged.encode(WORDS, invented), WORDS, SPEAKERS) == MOVED


def test_transfer_does_not_depend_on_how_chinese_is_split():
    words = ["你好", "吗？", "我", "很好。"]
    assert transfer("<speaker:1> 你好吗？ <speaker:2> 我很好。", words, [1, 1, 1, 2]) == [
        1,
        1,
        2,
        2,
    ]


def test_the_gate_passes_five_words_and_not_six():
    before = [1] * 14
    after = [2] * 5 + [1] + [2] * 6 + [1, 2]
    assert gate(before, after) == [2] * 5 + [1] * 8 + [2]


@given(st.lists(st.integers(0, 14), max_size=150), st.integers(1, 400))
def test_chunks_fit_and_cover_every_word(speakers, limit):
    words = [" word"] * len(speakers)
    joined = []
    for span in chunks.split(words, speakers, lambda body: len(body) <= limit):
        assert span.start <= len(joined)
        assert len(set(speakers[span])) <= 10
        assert len(words[span]) == 1 or len(prompts.body(words[span], speakers[span])) <= limit
        chunks.extend(joined, span.start, speakers[span])
    assert joined == speakers


def test_chunks_end_at_turns_and_the_next_one_sees_that_turn():
    speakers = [at // 9 % 2 for at in range(300)]
    spans = list(chunks.split([" word"] * 300, speakers, lambda body: len(body) <= 300))
    assert len(spans) > 5
    for first, second in pairwise(spans):
        assert first.stop % 9 == 0
        assert second.start + 5 < first.stop < second.stop


def test_chunks_that_disagree_are_joined_without_a_new_turn():
    joined = [1, 1, 1, 2, 2, 2, 2, 2]
    chunks.extend(joined, 2, [1, 1, 1, 1, 1, 2, 2, 2])
    assert sum(a != b for a, b in pairwise(joined)) == 1


def test_the_format_follows_the_model():
    gemma, llama = prompts.model_format(None, "gemma4"), prompts.model_format(None, "llama")
    assert gemma.prefix + "B" + gemma.suffix == "<|turn>user\nB --> <turn|>\n<|turn>model\n"
    assert (llama.prefix + "B" + llama.suffix, llama.characters) == ("B --> ", 6000)
    own = prompts.named_format("Fix:\\n{body} => ")
    assert (own.prefix, own.suffix) == ("Fix:\n", " => ")
    assert prompts.model_format(own.to_json(), "gemma4") == own


@pytest.mark.parametrize(("stored", "cause"), [('{"version": 2}', "newer"), ("[]", "damaged")])
def test_an_unreadable_format_is_refused(stored, cause):
    with pytest.raises(RefineError, match=cause):
        prompts.model_format(stored, "llama")
