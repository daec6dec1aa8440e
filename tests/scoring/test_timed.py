"""tcpWER, JER, and stretches that a reference ignores."""

import json
import random
from itertools import permutations
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transcripts import spoken

import sat
from metrics.der import jer
from sat.formats.stm import read_stm

# From meeteval 0.4.3's tcpwer on these segments: by seed, the errors at collars of 0, 1 and 5 s.
MEETEVAL = [(93, 83, 67), (92, 82, 64), (106, 100, 65), (95, 89, 75), (91, 85, 69), (109, 103, 71)]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def segments(draw, count):
    """Speakers overlap each other and themselves, and words are few enough to tie often."""
    for _ in range(count):
        start = draw() * 40
        yield {
            "session_id": "a",
            "speaker": "ABCD"[int(draw() * 3.3)],
            "start_time": round(start, 2),
            "end_time": round(start + draw() * 8, 2),
            "words": " ".join("x" * int(1 + draw() * 5) for _ in range(int(1 + draw() * 9))),
        }


@pytest.mark.parametrize("seed", range(len(MEETEVAL)))
def test_tcpwer_equals_meeteval(seed):
    draw = random.Random(seed).random
    for name, count in ("ref.json", 12), ("hyp.json", 10):
        Path(name).write_text(json.dumps(list(segments(draw, count))))
    reports = [sat.evaluate("ref.json", "hyp.json", word_collar=c) for c in (0, 1, 5, 1000)]
    assert tuple(report.counts("tcpwer").errors for report in reports[:3]) == MEETEVAL[seed]
    assert reports[3].tcpwer == reports[3].cpwer


turns = st.lists(st.tuples(st.integers(0, 20), st.integers(1, 8), st.sampled_from("abc")))


@given(turns.filter(bool), turns)
def test_jer_is_the_mean_over_reference_speakers_under_the_best_map(ref, hyp):
    def seconds(side):
        own = ({t for a, n, who in side if who == name for t in range(a, a + n)} for name in "abc")
        return list(own)

    refs = list(filter(None, seconds(ref)))
    best = min(
        sum(1 - len(r & h) / len(r | h) for r, h in zip(refs, partners, strict=False))
        for partners in permutations(seconds(hyp))
    )
    found = jer(*([(a, a + n, who) for a, n, who in side] for side in (ref, hyp)))
    assert found.rate == pytest.approx(best / len(refs))


def test_turns_may_be_tuples_or_dicts():
    hyp = [{"start": 0, "end": 5, "speaker": 1}, {"start": 5, "end": 12, "speaker": 2}]
    report = sat.evaluate([(0, 4, "A"), (4, 10, "B")], hyp)
    assert (report.der["full"], report.jer) == (0.1, pytest.approx((1 / 5 + 3 / 8) / 2))
    with pytest.raises(TypeError, match=r"^hyp"):
        sat.evaluate([(0, 4, "A")], [(0, 4)])


@pytest.mark.parametrize("suffix", ["json", "stm"])
def test_an_ignored_stretch_is_left_out_of_both_sides(suffix):
    said = ("1", "one two cut out"), ("3", "all off"), ("2", "not six ten")
    hyp = spoken(*said, step=1).write(f"a.{suffix}")
    Path("ref.stm").write_text(
        "a 1 A 0 2 one two\na 1 B 2 7 Ignore_Time_Segment_In_Scoring\na 1 B 7 9 six ten\n"
    )
    report = sat.evaluate("ref.stm", hyp)
    assert [report.rate(name) for name in report.metrics] == [0] * len(report.metrics)
    assert (report.counts("tcpwer").total, report.counts("full").total) == (4, 4)


@pytest.mark.parametrize(
    ("lines", "first"),
    [
        (["Speaker 1 4.7 6.0 How", "Speaker 2 6.5 12 By"], ("Speaker 1", "How", 4.7)),
        (["Anna Berg 4 6 How", "Bo 6 12 By"], ("Anna Berg", "How", 4)),
        (["A 1 4 20 years", "A 5 6 By"], ("A", "20 years", 1)),
    ],
)
def test_a_space_in_a_speakers_name_does_not_shift_the_times(lines, first):
    Path("a.stm").write_text("".join(f"a 1 {line}\n" for line in lines))
    segment = read_stm(Path("a.stm"))["a"][0]
    assert (segment.speaker, segment.text, segment.start) == first
