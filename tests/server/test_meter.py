"""A job's one figure of progress."""

import pytest

from sat.server.meter import RECORDING, Meter


def test_the_figure_only_rises_though_stages_repeat_and_overlap():
    meter, shares = Meter(RECORDING), []
    for label in ("decoding", "segmentation", "faint speech", "segmentation", "transcribing"):
        for done in range(5):
            meter.note(label, done, 4)
            meter.note("embedding (in spare time)", done, 4)
            shares.append(meter.share)
    assert shares == sorted(shares) and 0.9 < shares[-1] < 1


def test_the_time_left_follows_the_pace_over_all_channels(monkeypatch):
    clock = [100.0]
    monkeypatch.setattr("sat.server.meter.time", type("", (), {"monotonic": lambda: clock[0]}))
    meter = Meter({"decoding": 1, "transcribing": 9})
    meter.note("decoding", 1, 1)
    meter.note("channels", 0, 2)
    meter.note("transcribing", 0, 10)
    assert meter.seconds_left is None
    clock[0] += 30
    meter.note("transcribing", 5, 10)
    assert meter.seconds_left == pytest.approx(90, rel=0.05)
    clock[0] += 20
    assert meter.seconds_left == pytest.approx(70, rel=0.05)
