"""faster-whisper at its defaults, with timed words, on the int8 weights that sat uses."""

import job
from faster_whisper import BatchedInferencePipeline, WhisperModel
from faster_whisper.feature_extractor import FeatureExtractor

model = WhisperModel(
    job.SETTINGS["model"], device="cpu", compute_type="int8", cpu_threads=job.SETTINGS["threads"]
)
model.feature_extractor = FeatureExtractor(model.model.n_mels)  # Our folder doesn't tell it.
transcriber = BatchedInferencePipeline(model) if job.SETTINGS["batched"] else model
for name, samples in job.recordings():
    segments, _ = transcriber.transcribe(samples, word_timestamps=True)
    job.write_words(name, [word.word for segment in segments for word in segment.words])
