import json
import logging
import os
import subprocess
import sys

import numpy as np
import pytest
from scipy.io import wavfile

import sat
from kaldi_stage.adaptation.choice import choose
from kaldi_stage.adaptation.examples import Example
from kaldi_stage.adaptation.tuning import OFFSETS, safest
from kaldi_stage.backend import generic_backend
from kaldi_stage.embedding import Embedder, unit
from kaldi_stage.pieces import Pieces
from kaldi_stage.segmentation import FRAME_SECONDS, WINDOW_FRAMES, Segmentation, Segmenter
from metrics.counts import TurnErrors
from sat.audio import open_recording
from sat.formats.rttm import read_rttm
from sat.training.corpus import Recording
from sat.training.splits import split, summarise
from sat.training.trainer import fit

DIM, PIECES, FRAMES = 32, 30, 120


def planted(name, speakers=None):
    """Three voices in a domain whose x-vectors share an offset and vary most along a nuisance."""
    rng = np.random.default_rng(list(name.encode()))
    speakers = speakers or [f"{name}/{i}" for i in range(3)]
    who = np.arange(PIECES) // 2 % len(speakers)
    x = rng.normal(size=(len(speakers), DIM))[who] + 0.5 * rng.normal(size=(PIECES, DIM)) + 2
    x[:, :2] += 6 * rng.normal(size=(PIECES, 2))
    frames = FRAMES * (np.arange(PIECES)[:, None] + [0, 1])
    starts = np.linspace(0, PIECES * FRAMES - WINDOW_FRAMES, 7).astype(int)
    chances = np.zeros((len(starts), WINDOW_FRAMES, 7))
    chances[..., 1:4] = 1 / 3
    heard = Segmentation(frames.max() * FRAME_SECONDS, starts, chances, np.zeros(frames.max()))
    turns = tuple((*span, speakers[i]) for span, i in zip(frames * FRAME_SECONDS, who, strict=True))
    return Recording(name, Example(heard, Pieces(frames, np.ones(PIECES, bool), unit(x)), turns))


def names(splits):
    return {name: [recording.name for recording in own] for name, own in splits.items()}


def test_a_planted_shift_is_learnt_and_holds_on_test():
    _, report = fit(generic_backend(DIM), split([planted(f"r{i}") for i in range(14)]))
    assert list(report.candidates)[2:] == [
        *("re-centred", "adapted", "interpolated", "trained", "trained with LDA")
    ]
    assert list(report.test[report.chosen]) == ["full", "collar", "kaldi"]
    before, after = (report.test[name]["full"].confusion for name in ("stock", report.chosen))
    assert after < before / 2
    files = report.files()
    assert json.loads(files["report.json"])["chosen"] == report.chosen
    assert "<svg" in files["sweep.svg"]


@pytest.mark.parametrize(
    ("recordings", "reason"),
    [
        ([planted("a")], "too few recordings"),
        ([planted("a"), planted("b")], "one dev recording"),
        ([planted(name, ["host", name]) for name in "abcdef"], "shared speakers link"),
    ],
)
def test_stock_wins_where_no_gain_can_be_shown(recordings, reason):
    backend, report = fit(stock := generic_backend(DIM), split(recordings))
    assert backend is stock
    assert reason in str(report)


@pytest.mark.parametrize(
    ("after", "winner", "reason"),
    [
        ([6, 7, 5, 10], "trained", "from 10.0% to 7.0%, with 3 of 4 recordings better"),
        ([0, 10, 11, 10], None, "may be luck"),
        ([9.9, 9.9, 9.9, 9.9], None, "nothing lowers"),
    ],
)
def test_only_a_real_gain_beats_stock(after, winner, reason):
    errors = [[TurnErrors(100, 0, 0, wrong) for wrong in row] for row in ([10] * 4, after)]
    chosen, why = choose(errors[0], {"trained": errors[1]})
    assert chosen == winner
    assert reason in why


def test_the_threshold_keeps_away_from_the_cliff():
    costs = np.full(len(OFFSETS), 0.05)
    costs[:3], costs[3] = 0.4, 0.04
    assert safest(costs) > 3
    assert OFFSETS[safest(np.zeros(len(OFFSETS)))] == 0


def test_recordings_that_share_a_speaker_stay_together():
    chain = [planted("a", ["p", "q"]), planted("b", ["q", "r"]), planted("c", ["r", "s"])]
    splits = names(split([*chain, *(planted(f"x{i}") for i in range(17))]))
    assert any({"a", "b", "c"} <= set(own) for own in splits.values())
    assert [len(own) for own in splits.values()] == [11, 5, 4]


def test_the_users_own_folders_are_kept():
    splits = names(split([planted(name) for name in ("Train/a", "dev/b", "test/x/c", "loose")]))
    assert splits == {"train": ["Train/a", "loose"], "dev": ["dev/b"], "test": ["test/x/c"]}
    splits = names(split([planted(name) for name in ("train/a", "train/b", "test/c")]))
    assert (len(splits["train"]), len(splits["dev"]), splits["test"]) == (1, 1, ["test/c"])


def test_a_summary_counts_overlap_once():
    heard = planted("a").example
    turns = (0, 6, "a"), (4, 8, "b"), (5, 6, "c"), (10, 12, "a")
    summary = summarise([Recording("a", Example(heard.segmentation, heard.pieces, turns))])
    assert (summary.speakers, summary.turns, summary.overlap) == (3, 4, 0.2)


@pytest.fixture
def folder(tmp_path, example):
    """Three 11 s parts of the example, with Audacity's labels, which run past each one's end."""
    (turns,) = read_rttm(example.with_suffix(".rttm")).values()
    (tmp_path / "data" / "more").mkdir(parents=True)
    with open_recording(example) as recording:
        for index, name in enumerate(("a", "b", "more/c")):
            at = 11 * index
            samples = recording.samples[at * 16_000 : (at + 11) * 16_000]
            wavfile.write(tmp_path / "data" / f"{name}.wav", 16_000, samples)
            inside = [t for t in turns if t.end > at and t.start < at + 11]
            rows = [f"{max(0, t.start - at)}\t{t.end - at}\t{t.speaker}\n" for t in inside]
            (tmp_path / "data" / f"{name}.txt").write_text("".join(rows) + "10.9\t15\tHost\n")
    return tmp_path / "data"


def test_the_command_names_what_it_skips_and_its_bundle_is_used(folder, tmp_path):
    (folder / "a.txt").write_text("1\t?\tHost\n" + (folder / "a.txt").read_text())
    (folder / "bare.wav").write_bytes(b"")
    (folder / "broken.wav").write_bytes(b"not audio")
    (folder / "broken.csv").write_text("0,1,Host\n")
    (folder / "twin.wav").write_bytes((folder / "b.wav").read_bytes())
    (folder / "twin.csv").write_text("0,1,Host\n")
    command = ["train", "backend", folder, "-o", tmp_path / "bundle", "--embedder", "builtin"]
    done = subprocess.run(
        [sys.executable, "-m", "sat", *command, "--threads", "1"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    for line in (
        "a.txt: left out 1 unreadable line (1)",
        "bare.wav: skipped: no label file",
        "broken.wav: skipped: ",
        "twin.wav: skipped: a copy of b.wav",
        "more/c.wav: clipped ",
    ):
        assert line in done.stderr
    assert "Chose stock: one dev recording" in done.stdout
    assert sorted(os.listdir(tmp_path / "bundle")) == [  # noqa: PTH208
        *("bundle.json", "mean.vec", "plda", "report.json", "report.txt", "sweep.svg"),
        "transform.mat",
    ]
    ours = sat.diarize(folder / "a.wav", backend=tmp_path / "bundle", threads=1)
    assert ours.turns == sat.diarize(folder / "a.wav", embedder="builtin", threads=1).turns != ()


def test_with_no_labels_it_adapts_and_extracts_only_once(folder, tmp_path, monkeypatch, caplog):
    for path in folder.rglob("*.txt"):
        path.unlink()
    monkeypatch.setattr("kaldi_stage.adaptation.candidates.FEWEST_PIECES", 5)
    with caplog.at_level(logging.WARNING):
        report = sat.train_backend(folder, tmp_path / "bundle", embedder="builtin", threads=1)
    assert (report.chosen, caplog.text) == ("re-centred", "")
    calls = []
    for network in (Embedder, Segmenter):
        real = network.__call__
        monkeypatch.setattr(network, "__call__", lambda *a, real=real: calls.append(1) or real(*a))
    sat.train_backend(folder, tmp_path / "bundle", embedder="builtin", threads=1)
    assert len(calls) == 2  # Each network is probed as it loads.


def test_labels_in_milliseconds_are_not_taken_for_seconds(folder, tmp_path, caplog):
    for path in folder.rglob("*.txt"):
        path.write_text("0 4000 Host\n4000 8000 Guest\n8000 11000 Host\n")
    with pytest.raises(sat.SatError, match="none of its recordings can be used"):
        sat.train_backend(folder, tmp_path / "bundle", embedder="builtin", threads=1)
    assert "are they in seconds?" in caplog.text


def test_private_xvectors_stay_private_and_a_trained_bundle_is_not_lost(command, clip, here):
    clip("a.wav", 0, 3).chmod(0o600)
    (here / "ours").mkdir()
    for name in ("bundle.json", "report.json"):
        (here / "ours" / name).write_text("trained")
    assert "kept as ours.bak" in command("xvectors", "a.wav", "-o", "ours").stderr
    assert (here / "ours.bak/bundle.json").read_text() == "trained"
    assert not any(path.stat().st_mode & 0o077 for path in (here / "ours").iterdir())


def test_written_xvectors_cluster_as_the_audio_does(folder, tmp_path):
    from sat.speakers.xvectors import diarize_xvectors
    from sat.training.extraction import write_xvectors

    out = tmp_path / "out"
    write_xvectors([folder / "a.wav", folder / "b.wav"], out, embedder="builtin", threads=1)
    found = diarize_xvectors(out / "xvector.scp", out / "segments", out, "classic")
    direct = sat.diarize(folder / "b.wav", embedder="builtin", recipe="classic", threads=1)
    assert list(found) == ["a", "b"]
    np.testing.assert_allclose(
        found["b"].turns, [(t.start, t.end, int(t.speaker) - 1) for t in direct.turns], atol=0.002
    )


@pytest.mark.parametrize("recipe", ["default", "spectral"])
def test_turns_cover_the_given_speech_and_nothing_else(folder, tmp_path, recipe):
    (tmp_path / "a.lab").write_text("1 4.5 speech\n7 9 speech\n")
    options = {"embedder": "builtin", "recipe": recipe, "speakers": 1, "threads": 1}
    turns = sat.diarize(folder / "a.wav", speech=tmp_path / "a.lab", **options).turns
    np.testing.assert_allclose([(t.start, t.end) for t in turns], [(1, 4.5), (7, 9)], atol=0.02)
