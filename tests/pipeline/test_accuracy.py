"""A floor under `auto`'s accuracy, on real meetings. The figures are in the benchmarks."""

import pytest

import sat
from sat.models import hub, parakeet

CLIPS = ("EN2002b_0900_sdm", "ES2004a_0948_mix", "IS1009b_0960_sdm")  # all from AMI's test set


def test_real_meetings_are_transcribed_and_attributed(shared, campplus, tmp_path):
    if not hub.cached(parakeet.REPO, "model.safetensors", parakeet.REVISION):
        pytest.skip("needs Parakeet: run sat models fetch parakeet")
    pipeline = sat.Pipeline(model="auto", embedder=campplus, state=False)
    folder = shared / "data" / "meetings"
    for clip in CLIPS:
        pipeline.transcribe(folder / f"{clip}.flac").write(tmp_path / f"{clip}.json")
    references = [folder / f"{clip}.{suffix}" for clip in CLIPS for suffix in ("stm", "rttm")]
    report = sat.evaluate(references, tmp_path, normaliser="whisper")
    rates = {name: report.counts(name).rate for name in ("cpwer", "wder", "full")}
    print(rates)
    assert rates["cpwer"] < 0.40 and rates["wder"] < 0.10 and rates["full"] < 0.30, rates
