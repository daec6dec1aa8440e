import pytest

from metrics.normalise import tokenise


@pytest.mark.parametrize(
    ("normaliser", "text", "tokens"),
    [
        ("diarizationlm", 'Well, it\'s 3.5-ish: "OK"!', "well its 35ish: ok"),
        ("diarizationlm", "- ... ?! a_b", "- ... ! ab"),
        ("diarizationlm", "It’s\u00a0“cafe\u0301”…", "its café"),
        ("diarizationlm", "你好，iPhone 15です。 ไทย 한국어", "你 好 iphone 15 で す ไ ท ย 한국어"),
        ("whisper", "Um, Mr. Grey won’t pay twenty one dollars", "mister gray will not pay $21"),
        ("none", "Well, 你好。", "Well, 你 好 。"),
    ],
)
def test_tokens(normaliser, text, tokens):
    assert tokenise([text], ["A"], normaliser).words == tokens.split()


def test_tokens_keep_their_speakers_when_whisper_merges_and_splits_words():
    text = tokenise(["twenty", "one", "um", "won't", "do"], "AABBB", "whisper")
    assert (text.words, text.speakers) == (["21", "will", "not", "do"], list("ABBB"))


def test_whispers_tokens_do_not_depend_on_the_speakers():
    assert tokenise(["twenty", "one"], "AB", "whisper").words == ["21"]


def test_whispers_rules_are_openais():
    normalizers = pytest.importorskip("whisper.normalizers", reason="needs the whisper extra")
    text = "I dunno the cause; it's kinda, sorta grey (aside), and I'm gonna pay two fifty."
    expected = normalizers.EnglishTextNormalizer()(text).split()
    assert tokenise([text], ["A"], "whisper").words == expected
