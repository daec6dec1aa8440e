"""faster-whisper at its defaults, with timed words, on the int8 weights that sat uses."""

import job
from faster_whisper import WhisperModel

model = WhisperModel(
    job.SETTINGS["model"], device="cpu", compute_type="int8", cpu_threads=job.SETTINGS["threads"]
)
for name, samples in job.recordings():
    segments, _ = model.transcribe(samples, word_timestamps=True)
    job.write_words(name, [word.word for segment in segments for word in segment.words])
