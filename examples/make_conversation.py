"""Synthesise conversation.opus and its references with two Piper voices.

    uv run --with piper-tts python examples/make_conversation.py

Piper samples its prosody, so each run gives slightly different audio, with references to match.
"""

from pathlib import Path

import av
import numpy as np
from huggingface_hub import hf_hub_download
from piper import PiperVoice

RATE = 22_050  # of both voices
STEM = Path(__file__).with_name("conversation")
VOICES = {
    "Host": "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
    "Guest": "en/en_US/john/medium/en_US-john-medium.onnx",
}
# The speaker, the seconds of silence before the line, and the line.
SCRIPT = [
    ("Host", 0.4, "Welcome back. Today we are talking about keeping bees in the city."),
    ("Host", 0.3, "How did you get started?"),
    ("Guest", 0.5, "By accident, really. A neighbor moved away and left two hives on our roof."),
    ("Host", 0.4, "Were you scared?"),
    (
        "Guest",
        0.4,
        "Of course. But I read every book in the library, and I learned to move slowly.",
    ),
    ("Host", 0.5, "And how much honey do you get in a good year?"),
    ("Guest", 0.5, "About forty jars."),
    ("Host", 0.3, "That is a lot."),
    ("Guest", 0.4, "It is. The parks are full of flowers, so the bees never have to travel far."),
    ("Host", 0.5, "What would you tell someone who wants to try it?"),
    ("Guest", 0.5, "Join a local club first, and always talk to the people next door."),
    ("Host", 0.4, "Good advice. Thank you for coming."),
    ("Guest", 0.4, "My pleasure."),
]


def load_voice(name: str) -> PiperVoice:
    model, config = (hf_hub_download("rhasspy/piper-voices", name + end) for end in ("", ".json"))
    return PiperVoice.load(model, config)


def speak(voice: PiperVoice, line: str) -> np.ndarray:
    """The line with its outer silence removed, so that the references are tight."""
    pause = np.zeros(RATE // 10, np.float32)
    sentences = [part for s in voice.synthesize(line) for part in (s.audio_float_array, pause)]
    samples = np.concatenate(sentences)
    loud = np.flatnonzero(np.abs(samples) > 0.02)
    return 0.7 * samples[loud[0] : loud[-1]]


def write_opus(samples: np.ndarray, path: Path) -> None:
    frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
    frame.sample_rate = RATE
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libopus", rate=48_000, layout="mono")
        stream.bit_rate = 32_000
        container.mux(stream.encode(frame))
        container.mux(stream.encode(None))


def main() -> None:
    voices = {speaker: load_voice(name) for speaker, name in VOICES.items()}
    parts, rttm, stm, end = [], "", "", 0.0
    for speaker, pause, line in SCRIPT:
        speech = speak(voices[speaker], line)
        parts += [np.zeros(round(pause * RATE), np.float32), speech]
        start, length = end + pause, len(speech) / RATE
        end = start + length
        rttm += f"SPEAKER {STEM.name} 1 {start:.3f} {length:.3f} <NA> <NA> {speaker} <NA> <NA>\n"
        stm += f"{STEM.name} 1 {speaker} {start:.3f} {end:.3f} {line}\n"
    parts.append(np.zeros(RATE // 2, np.float32))
    write_opus(np.concatenate(parts), STEM.with_suffix(".opus"))
    STEM.with_suffix(".rttm").write_text(rttm, encoding="utf-8")
    STEM.with_suffix(".stm").write_text(stm, encoding="utf-8")


if __name__ == "__main__":
    main()
