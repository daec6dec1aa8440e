"""A new user's first run: empty caches, and the real files."""

import json
from pathlib import Path


def test_the_default_networks_are_fetched_used_and_then_need_no_hub(real_networks, spawn, clip):
    server = real_networks
    clip("a.wav")

    def diarize(folder):
        line = ["-m", "sat", "diarize", "a.wav", "-f", "json", "-o", folder, "--threads", "1"]
        ended = spawn(*line, env=server.environment, text=True)
        assert ended.returncode == 0 and "Traceback" not in ended.stderr, ended.stderr
        return json.loads(Path(folder, "a.json").read_text())

    found = diarize("first")
    assert found["run"]["models"]["embedder"] == "campplus"
    assert len({turn["speaker"] for turn in found["turns"]}) == 2
    assert [method for method, _ in server.requests].count("GET") == 2
    server.requests.clear()
    assert diarize("second")["turns"] == found["turns"]
    assert server.requests == []
