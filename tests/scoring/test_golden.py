"""Figures that NIST's md-eval, meeteval and diarizationlm give for the same inputs."""

import json
import re
from dataclasses import astuple
from functools import cache

import pytest

from metrics.alignment import align
from metrics.counts import TurnErrors
from metrics.der import der
from metrics.normalise import tokenise
from metrics.words import cpwer, score_words
from sat.formats.diarizationlm import read_utterances
from sat.formats.rttm import read_rttm
from sat.formats.uem import read_uem

PARTS = "scored", "missed", "false_alarm", "confusion"


@cache
def turns(path):
    return {name: [astuple(turn) for turn in found] for name, found in read_rttm(path).items()}


def test_der_is_within_a_millisecond_of_md_eval(shared):
    folder = shared / "golden" / "der"
    cases = json.loads((folder / "expected.json").read_text())
    assert len(cases) == 63
    for case in cases:
        hyp = turns(folder / case["hyp"])
        uem = read_uem(folder / case["uem"]) if case["uem"] else {}
        found = {
            name: der(ref, hyp[name], uem.get(name), case["collar_each_side"], case["skip_overlap"])
            for name, ref in turns(folder / "ref.rttm").items()
        }
        found["ALL"] = sum(found.values(), TurnErrors())
        assert found.keys() == case["md_eval"].keys()
        for name, expected in case["md_eval"].items():
            assert astuple(found[name]) == pytest.approx([expected[p] for p in PARTS], abs=1e-3)


def test_der_matches_md_eval_in_its_corners(shared):
    folder = shared / "golden" / "der" / "edge"
    ref, hyp = turns(folder / "ref.rttm"), turns(folder / "hyp.rttm")
    runs = (folder / "md_eval.txt").read_text().split("## ")[1:]
    for run, (collar, skip) in zip(runs, [(0, False), (0.25, False), (0.25, True)], strict=True):
        for name in ref:
            line = re.search(f"f={name} (.*)", run)[1]
            found = der(ref[name], hyp.get(name, []), None, collar, skip)
            assert astuple(found) == pytest.approx(list(map(float, re.findall(r"=(\S+)", line))))


def test_word_counts_match_meeteval_and_diarizationlm(shared):
    folder = shared / "golden" / "words"
    found = {}
    for call in read_utterances(folder / "earnings21.json"):
        ref = tokenise(*call.labelled("ref_text", "ref_spk"))
        hyp = tokenise(*call.labelled("hyp_text", "hyp_spk"))
        wer, wder = score_words(ref, hyp)
        found[call.id] = vars(wer) | {
            "wder_errors": wder.errors,
            "wder_pairs": wder.total,
            "cpwer_errors": cpwer(ref, hyp).errors,
            "speaker_count_error": abs(len(set(hyp.speakers)) - len(set(ref.speakers))),
        }
    assert found == json.loads((folder / "expected.json").read_text())


def test_ties_break_as_in_diarizationlm(shared):
    cases = json.loads((shared / "golden" / "words" / "ties.json").read_text())
    assert len(cases) == 200
    for case in cases:
        assert align(case["ref"].split(), case["hyp"].split()).tolist() == case["pairs"]
