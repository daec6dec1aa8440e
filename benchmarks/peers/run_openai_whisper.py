"""openai-whisper at the defaults of its library (greedy), with timed words."""

import job
import torch
import whisper

torch.set_num_threads(job.SETTINGS["threads"])
model = whisper.load_model(job.SETTINGS["model"], device="cpu")
model.set_alignment_heads(whisper._ALIGNMENT_HEADS[job.SETTINGS["size"]])
for name, samples in job.recordings():
    segments = model.transcribe(samples, word_timestamps=True, fp16=False)["segments"]
    job.write_words(name, [word["word"] for segment in segments for word in segment["words"]])
