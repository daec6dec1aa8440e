import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

import sat
from sat import SatError, Transcript, Turn, Word
from sat.cli import app
from sat.store.receipts import Exports, Written
from sat.store.transactions import transaction

STM = "{0} 1 Host 0 4 Is it on?\n{0} 1 Guest 4 10 It is.\n"
TURNS = Turn(0, 5, "1"), Turn(5, 10, "2")  # One second of ten is confused.


def transcript(name):
    """It gives one word of five to the wrong speaker."""
    said = zip(["is", "it", "on", "it", "is"], "11112", strict=True)
    words = tuple(Word(f" {text}", 2 * i, 2 * i + 2, who) for i, (text, who) in enumerate(said))
    return Transcript(words, TURNS, id=name)


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("ref").mkdir()
    for name in "ab":
        Path(f"ref/{name}.stm").write_text(STM.format(name))
        transcript(name).write(f"hyp/{name}.json")
    call = {"ref_text": "a b c d", "ref_spk": "A A B B", "hyp_text": "A b, x d"}
    call |= {"hyp_spk": "1 1 1 2", "hyp_spk_llm": "1 1 2 2"}
    Path("decoded.json").write_text(json.dumps({"utterances": [call] * 3}))


def run(*arguments):
    result = CliRunner().invoke(app, ["evaluate", *arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_json_has_every_rate_at_the_top_level():
    found = json.loads(run("--ref", "ref", "--hyp", "hyp", "--json", "--collar", "1"))
    assert [found[key] for key in ("wer", "wder", "cpwer", "oracle_cpwer")] == [0, 0.2, 0.4, 0]
    assert found["der"] == {"full": 0.1, "collar": 0.75 / 9, "kaldi": 0.75 / 9, "custom": 0}
    assert found["speaker_count_mae"] == 0
    assert found["counts"]["wder"] == {"errors": 2, "total": 10}
    assert found["recordings"]["b"]["counts"]["der"]["full"]["confusion"] == 1
    assert found["intervals"]["wder"] == [0.2, 0.2]


def test_short_turns_are_scored_apart_and_compared():
    said = [("Host", "is it on now"), ("Guest", "No."), ("Host", "um right then thanks")]
    said += [("Guest", "we can try it again")]
    for side, short in ("ref", "Guest"), ("hyp", "Host"):
        lines = [f"1 {short if n == 1 else who} 0 9 {text}" for n, (who, text) in enumerate(said)]
        Path(f"{side}.stm").write_text("".join(f"{r} {line}\n" for r in "ab" for line in lines))
    sides = "--ref", "ref.stm", "--hyp", "hyp.stm", "--baseline", "ref.stm", "--json"
    found = json.loads(run(*sides))
    assert (found["short_turn_wder"], found["wder"]) == (1, 1 / 14)
    assert found["comparison"]["short_turn_wder"]["interval"] == [1, 1]
    fluent = json.loads(run(*sides, "--skip-fillers"))  # Without "um", the third turn is short.
    assert (fluent["short_turn_wder"], fluent["wder"]) == (1 / 4, 1 / 13)


def test_two_label_fields_are_compared():
    fields = "--hyp-field", "hyp_spk_llm", "--baseline-field", "hyp_spk"
    found = json.loads(run("decoded.json", "--json", *fields))
    assert (found["wer"], found["wder"], found["der"]) == (0.25, 0, None)
    assert found["baseline"]["wder"] == 0.25
    assert found["comparison"]["wder"]["difference"] == -0.25
    assert found["comparison"]["wder"]["p_value"] == pytest.approx(0.25, abs=0.02)


def test_tables_show_the_figures_and_names_as_they_are():
    Path("ref/c.stm").write_text(STM.format("[red]c"))
    shown = run("--ref", "ref", "--hyp", "hyp", "--baseline", "ref")
    rows = [line.split() for line in shown.splitlines()]
    assert ["missed", "33.33", "33.33", "33.33"] in rows
    assert ["[red]c", "100.00", "-", "100.00", "100.00", "0", "of", "2"] in rows
    assert ["DER", "full", "40.00", "0.00", "40.00"] in [row[:5] for row in rows]


@pytest.mark.parametrize(
    "suffix", ["json", "stm", "seglst.json", "diarizationlm.json", "whisperx.json", "srt", "vtt"]
)
def test_each_export_gives_the_same_word_scores(suffix):
    assert sat.evaluate("ref/a.stm", transcript("a").write(f"a.{suffix}")).wder == 0.2


def test_openais_diarized_json_goes_by_its_files_name():
    said = [("A", 0, 6, "Is it on? It"), ("B", 6, 10, "is.")]
    segments = [dict(zip(("speaker", "start", "end", "text"), s, strict=True)) for s in said]
    Path("hyp/a.json").write_text(json.dumps({"text": "", "segments": segments}))
    scores = sat.evaluate("ref", "hyp").recordings["a"]
    assert (scores["wder"].rate, scores["full"].rate) == (0.2, 0.2)


def test_words_without_speakers_give_wer_alone(caplog):
    transcript("a").write("other/a.ctm")
    report = sat.evaluate("ref", "other")
    assert (report.metrics, report.wer) == (["wer"], 0.5)
    assert "WER alone" in caplog.text and "WDER" not in run("--ref", "ref", "--hyp", "other")
    transcript("a").write("other/a.rttm")
    report = sat.evaluate("ref/a.stm", "other")
    assert (report.wer, report.wder, report.der["full"]) == (0, None, 0.1)


def test_aligned_words_and_the_commonest_errors_are_shown():
    shown = run("decoded.json", "--align").splitlines()
    assert shown[1:9] == ["A:", "ref a b", "hyp a b", "", "B:", "ref c  d", "hyp x  d", "    S@"]
    assert ["substitution", "c", "x", "3"] in [line.split() for line in shown]
    assert sat.evaluate("decoded.json").mistakes() == [
        ("substitution", "c", "x", 3),
        ("speaker", "c", None, 3),
    ]
    found = json.loads(run("--ref", "ref", "--hyp", "hyp", "--align", "--json"))
    assert [word["wrong_speaker"] for word in found["alignment"]["a"]] == [0, 0, 0, 1, 0]


def test_an_output_left_from_other_settings_is_named(caplog):
    contents = {"json": (transcript("a").render("json"), Written("x", job="old"))}
    with transaction([Path("hyp")]) as change:
        Exports(Path("hyp/a")).write(change, contents, [], job="new")
    sat.evaluate("ref", "hyp")
    assert caplog.messages == [
        f"Left from a run with other settings, but scored: {Path('hyp/a.json')}"
    ]


@pytest.mark.parametrize("name", ["big.json", "big.stm", "big.srt", "big.vtt", "big.ctm"])
def test_a_huge_file_of_another_kind_is_refused_unread(name):
    with Path(name).open("wb") as stream:
        stream.truncate(1 << 33)
    with pytest.raises(SatError, match=f"{name}: is not text"):
        sat.evaluate("ref", name)


def test_a_folder_of_several_formats_counts_each_recording_once():
    for suffix in ("rttm", "stm", "seglst.json", "diarizationlm.json", "srt"):
        transcript("a").write(f"hyp/a.{suffix}")
    Path("hyp/scores.json").write_text("{}")
    assert sat.evaluate("ref", "hyp").counts("wer").total == 10
    assert sat.evaluate("hyp", "hyp").der["full"] == 0


def test_turns_and_words_may_come_from_different_files():
    Transcript(turns=TURNS, id="a").write("ref/a.rttm")
    report = sat.evaluate("ref", [transcript("a"), transcript("b")])
    assert (report.der["full"], report.wder) == (0.05, 0.2)


def test_results_kept_among_the_references_are_not_taken_for_them():
    transcript("a").write("ref/a.json")
    for name in "ab":
        transcript(name).write(f"ref/out/{name}.rttm")
    assert sat.evaluate("ref", "ref/out").der["full"] == 0.1


def test_untimed_references_give_no_der():
    Path("ref/a.stm").write_text("a 1 Host 0 10 Is it on?\na 1 Guest 0 10 It is.\n")
    report = sat.evaluate("ref/a.stm", "hyp/a.json")
    assert (report.der, report.wder) == (None, 0.2)
    with pytest.raises(SatError, match="reference has words without real times"):
        sat.evaluate("ref/a.stm", transcript("a").write("a.rttm"))


def test_no_recording_is_dropped_silently(caplog):
    transcript("c").write("hyp/b.json")
    found = sat.evaluate("ref", "hyp").to_dict()
    assert (found["missing"], found["unreferenced"]) == (["b"], ["c"])
    assert (found["wer"], found["der"]["full"], found["speaker_count_mae"]) == (0.5, 0.55, 1)
    assert [message[-3:] for message in caplog.messages] == [": b", ": c"]


def test_an_empty_hypothesis_misses_everything():
    Path("empty.rttm").touch()
    assert sat.evaluate("ref", "empty.rttm").der["full"] == 1


def test_two_single_files_are_a_pair_whatever_their_ids(caplog):
    assert sat.evaluate("ref/a.stm", "hyp/b.json").wder == 0.2
    assert "ids differ" in caplog.text


def test_a_uem_limits_the_der(caplog):
    Path("part.uem").write_text("a 1 5 10\n")
    assert sat.evaluate("ref", "hyp", uem="part.uem").der["full"] == 1 / 15
    assert "reference's extent: b" in caplog.text


def test_thousands_of_speakers():
    many = Transcript(turns=tuple(Turn(i / 200, (i + 1) / 200, f"s{i}") for i in range(2000)))
    assert sat.evaluate("ref/a.stm", many).der["full"] == pytest.approx(0.999)


@pytest.mark.parametrize("inputs", [("decoded.json",), ("--ref", "ref", "--hyp", "hyp")])
def test_a_plot_has_both_sides_and_takes_names_as_text(inputs):
    Path("ref/a.stm").write_text(STM.format("a").replace("Host", r"$\oops$医"))
    run(*inputs, "--plot", "plot.svg")
    drawing = Path("plot.svg").read_text(encoding="utf-8")
    assert min(drawing.count("fill: #0072b2"), drawing.count("fill: #e69f00")) > 4


@pytest.mark.parametrize(
    ("sides", "options", "message"),
    [
        (("ref", "absent.rttm"), {}, "absent.rttm: No such file"),
        (("ref", ["hyp", transcript("a")]), {}, "'a' is also in"),
        (("ref", "hyp"), {"hyp_field": "hyp_spk_llm"}, "only DiarizationLM's JSON"),
        (("ref", "hyp"), {"collar": -1}, "collar"),
        (("ref", "hyp"), {"normaliser": "other"}, "choose from diarizationlm"),
        (("ref",), {}, "give both"),
        (("decoded.json",), {"hyp_field": "llm"}, "'llm' is missing .*hyp_spk_llm"),
    ],
)
def test_wrong_input_is_explained(sides, options, message):
    with pytest.raises(SatError, match=message):
        sat.evaluate(*sides, **options)


def test_a_users_own_metrics_module_is_never_run():
    Path("metrics.py").write_text("raise SystemExit('it ran')")
    result = subprocess.run(
        [sys.executable, "-m", "sat", "evaluate", "decoded.json"],
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONPATH": str(Path.cwd())},
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert "WDER" in result.stdout
