import json

import pytest

from sat import SatError, Turn
from sat.formats.diarizationlm import read_utterances
from sat.formats.json_values import read_json
from sat.formats.rttm import read_rttm
from sat.formats.seglst import parse_seglst
from sat.formats.segments import Segment
from sat.formats.stm import read_stm
from sat.formats.uem import read_uem

RTTM = "SPEAKER call 1 0.1 0.2 <NA> <NA> Zoë <NA> <NA>\nSPEAKER call 1 2 1 <NA> <NA> 7 <NA> <NA>\n"


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "input"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def read_seglst(path):
    return parse_seglst(read_json(path), path)


def read_hypotheses(path):
    return [each.labelled("hyp_text", "hyp_spk") for each in read_utterances(path)]


@pytest.mark.parametrize(
    "text",
    [
        RTTM,
        "\ufeff" + RTTM.replace("\n", "\r\n\ufeff"),
        RTTM.replace("\n", "\r\r").replace(" ", " \t"),
        "Turns of the call\n;; 2 lines\n# 1\n" + RTTM,
        "SPKR-INFO call 1 <NA> <NA> <NA> unknown Zoë <NA>\n" + RTTM,
        RTTM.replace("SPEAKER", "speaker").replace("<NA>", "<na>"),
        RTTM.replace(" <NA> <NA>\n", "\n"),
        RTTM.replace(" <NA> <NA>\n", " 0.9\n"),
        RTTM.replace(" <NA> <NA>\n", " 1 <NA>\n"),
        RTTM.replace("\n", " checked twice\n"),
        RTTM.replace("ë", "e\u0308"),
    ],
)
def test_an_rttm_reads_the_same_however_it_was_saved(saved, text):
    assert read_rttm(saved(text)) == {"call": [Turn(0.1, 0.3, "Zoë"), Turn(2, 3, "7")]}


@pytest.mark.parametrize("ending", ["", " <NA> <NA>"])
def test_names_in_an_rttm_may_hold_spaces(saved, ending):
    line = f"SPEAKER call 2 1 5 3 <NA> <NA> Guest 2{ending}"
    assert read_rttm(saved(line)) == {"call 2": [Turn(5, 8, "Guest 2")]}


def test_an_stm_is_put_in_time_order_without_labels_or_gaps(saved):
    text = "c 1 B 2 3 <o,f0,male> yes\nc 1 inter_segment_gap 1 2\nc 1 A 0 1 Is it?\n"
    assert read_stm(saved(text)) == {"c": [Segment("A", "Is it?", 0, 1), Segment("B", "yes", 2, 3)]}


@pytest.mark.parametrize("span", ["0 60", "0 0"])
def test_an_stm_with_placeholder_times_keeps_its_order(saved, span):
    found = read_stm(saved(f"c 1 B {span} one\nc 1 A {span} two\n"))
    assert found == {"c": [Segment("B", "one"), Segment("A", "two")]}


def test_a_uem_may_have_several_regions(saved):
    assert read_uem(saved("id channel from to\nc 1 0 1.5\nc 1 3 4")) == {"c": [(0, 1.5), (3, 4)]}


def test_seglst_times_may_be_text_or_absent(saved):
    timed = {"session_id": "a", "speaker": 0, "words": "hi", "start_time": "1.5", "end_time": 2}
    untimed = {"session_id": "b", "speaker": "B", "words": "ho"}
    found = read_seglst(saved(json.dumps([timed, untimed])))
    assert found == {"a": [Segment("0", "hi", 1.5, 2)], "b": [Segment("B", "ho")]}


@pytest.mark.parametrize(
    ("read", "content", "message"),
    [
        (read_rttm, RTTM.encode("cp1252"), "not UTF-8"),
        (read_rttm, "just some prose\n", "line 1: not an RTTM line"),
        (read_rttm, RTTM + "a stray remark\n", "line 3: not an RTTM line"),
        (read_rttm, RTTM.replace(" ", ","), "line 1: .*separated by spaces"),
        (read_rttm, RTTM.replace("call 1 ", "call "), "line 1: not an RTTM line"),
        (read_rttm, RTTM.replace("\n", ""), "line 1: two RTTM lines"),
        (read_rttm, RTTM.replace("0.1", "0,1"), "line 1: the start .*'0,1'"),
        (read_rttm, RTTM.replace("0.2", "-1"), "line 1: the duration"),
        (read_rttm, RTTM.replace("0.2", "nan"), "line 1: the duration"),
        (read_rttm, RTTM.replace("Zoë", "<NA>"), "line 1: the speaker is missing"),
        (read_stm, "c 1 A 0 1 hi\nc A 1 2 hi there", "line 2: the end"),
        (read_stm, "c 1 A 5 1 hi", r"line 1: the end \(1\) is before"),
        (read_uem, "c 0 10", "line 1: not a UEM line"),
        (read_json, '{"a": 1,\n}', "line 2, column 1|line 1, column 8"),
        (read_json, "", "the file is empty"),
        (read_json, "[" * 100_000, "nested too deeply"),
        (read_seglst, '[{"session_id": "a", "words": ""}]', "segment 1: .*'speaker' is missing"),
        (read_hypotheses, "[]", "expected DiarizationLM's JSON"),
        (read_hypotheses, '{"utterances": [{"hyp_text": "a"}]}', "1: .*'hyp_spk' is missing"),
        (
            read_hypotheses,
            '{"utterances": [{"utterance_id": "x", "hyp_text": "a b", "hyp_spk": "1"}]}',
            r"utterance 1 \('x'\): hyp_text has 2 words but hyp_spk has 1",
        ),
    ],
    ids=lambda value: getattr(value, "__name__", str(value)[:30]),
)
def test_bad_input_is_refused_with_its_place(saved, read, content, message):
    path = saved(content)
    with pytest.raises(SatError, match=message) as caught:
        read(path)
    assert str(caught.value).startswith(str(path))
    assert "\n" not in str(caught.value)
