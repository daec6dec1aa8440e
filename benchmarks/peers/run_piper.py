"""Speak the JSON list of sentences on standard input into a WAV file; print where each ends."""

import json
import sys
import wave

from huggingface_hub import hf_hub_download
from piper import PiperVoice

VOICE, RATE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx", 22_050

if __name__ == "__main__":
    files = (hf_hub_download("rhasspy/piper-voices", VOICE + end) for end in ("", ".json"))
    voice, ends = PiperVoice.load(*files), []
    with wave.open(sys.argv[1], "wb") as sound:
        sound.setparams((1, 2, RATE, 0, "NONE", ""))
        for sentence in json.load(sys.stdin):
            for part in voice.synthesize(sentence):
                sound.writeframes(part.audio_int16_bytes)
            sound.writeframes(bytes(2 * RATE))
            ends.append(sound.tell() / RATE - 0.5)
    print(json.dumps(ends))
