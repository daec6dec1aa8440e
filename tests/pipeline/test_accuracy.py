"""A floor under each recogniser's accuracy, on real meetings. The figures are in the benchmarks."""

import pytest

import sat
from sat.models import hub, parakeet

CLIPS = ("EN2002b_0900_sdm", "ES2004a_0948_mix", "IS1009b_0960_sdm")  # all from AMI's test set


@pytest.mark.parametrize(
    ("model", "clips", "most_cpwer", "most_wder"),
    [("auto", CLIPS, 0.40, 0.10), ("base", CLIPS[1:2], 0.31, 0.10)],
)
def test_real_meetings_are_transcribed_and_attributed(
    shared, campplus, tmp_path, model, clips, most_cpwer, most_wder
):
    if model == "auto" and not hub.cached(parakeet.REPO, "model.safetensors", parakeet.REVISION):
        pytest.skip("needs Parakeet: run sat models fetch parakeet")
    pipeline = sat.Pipeline(model=model, embedder=campplus, state=False)
    folder = shared / "data" / "meetings"
    for clip in clips:
        pipeline.transcribe(folder / f"{clip}.flac").write(tmp_path / f"{clip}.json")
    references = [folder / f"{clip}.{suffix}" for clip in clips for suffix in ("stm", "rttm")]
    report = sat.evaluate(references, tmp_path, normaliser="whisper")
    rates = {name: report.counts(name).rate for name in ("cpwer", "wder", "full")}
    print(rates)
    assert rates["cpwer"] < most_cpwer and rates["wder"] < most_wder, rates
    assert rates["full"] < 0.30, rates
