"""What the scripts here share. Each runs in its peer's environment, where sat is not installed.

python SCRIPT SETTINGS_AS_JSON --output FOLDER FILE.wav...
"""

import json
import sys
import wave
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

SETTINGS = json.loads(sys.argv[1])
OUT = Path(sys.argv[3])


def recordings() -> Iterator[tuple[str, np.ndarray]]:
    for name in sys.argv[4:]:
        with wave.open(name) as wav:
            samples = np.frombuffer(wav.readframes(wav.getnframes()), "<i2")
        yield Path(name).stem, samples.astype(np.float32) / 32768


def write_turns(name: str, turns: Iterable[tuple[float, float, object]], variant: str = "") -> None:
    (OUT / variant).mkdir(exist_ok=True)
    with (OUT / variant / f"{name}.rttm").open("w") as file:
        for start, end, speaker in turns:
            start = max(0.0, start)
            print(f"SPEAKER {name} 1 {start:.3f} {end - start:.3f} <NA> <NA> {speaker}", file=file)


def write_words(name: str, words: Iterable[str]) -> None:
    segment = {"session_id": name, "speaker": "all", "words": "".join(words)}
    (OUT / f"{name}.seglst.json").write_text(json.dumps([segment]))
