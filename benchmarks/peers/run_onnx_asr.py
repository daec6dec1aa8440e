"""onnx-asr's features and greedy search, on the very int8 graphs that sat runs.

It takes at most half a minute at a time, so the sound is cut every 20 s.
"""

import json
from pathlib import Path

import job
import numpy as np
import onnxruntime
from onnx_asr.asr import _AsrWithDecoding
from onnx_asr.models.nemo import NemoConformerTdt
from onnx_asr.preprocessors.numpy_preprocessor import NemoPreprocessorNumpy

FOLDER = Path(job.SETTINGS["model"])
CUT = 20 * 16_000
BLANK = 8192


class OnOurGraphs(NemoConformerTdt):
    """Only the calls to onnxruntime differ, as our graphs aren't in NeMo's export layout."""

    def __init__(self) -> None:
        tokens = json.loads((FOLDER / "tokenizer.json").read_bytes())["model"]["vocab"]
        listed = "".join(f"{token} {id}\n" for token, id in (tokens | {"<blk>": BLANK}).items())
        (vocabulary := job.OUT / "vocab.txt").write_text(listed, "utf-8")
        features = NemoPreprocessorNumpy("nemo128")
        _AsrWithDecoding.__init__(self, {"vocab": vocabulary}, lambda name: features, {})
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = job.SETTINGS["threads"]
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self.encoder, self.predictor, self.joint = (
            onnxruntime.InferenceSession(FOLDER / f"{name}.onnx", options)
            for name in ("encoder", "predictor", "joint")
        )
        self.embeddings = np.load(FOLDER / "embeddings.npy")

    def _encode(self, features, lengths):
        (frames,) = self.encoder.run(None, {"mel": features[0, :, : lengths[0]].T.copy()})
        return frames[None], np.array([len(frames)])

    def _create_state(self):
        return np.zeros((1, 2560), np.float32)

    def _decode(self, tokens, state, frame):
        embedding = self.embeddings[[tokens[-1] if tokens else BLANK]]
        prediction, state = self.predictor.run(None, {"embedding": embedding, "state": state})
        scores = self.joint.run(None, {"summed": frame + prediction})[0][0]
        return scores[: BLANK + 1], int(scores[BLANK + 1 :].argmax()), state


model = OnOurGraphs()
for name, samples in job.recordings():
    clips = (samples[start : start + CUT] for start in range(0, len(samples) - 1600, CUT))
    results = (next(model.recognize_batch(clip[None], np.array([len(clip)]))) for clip in clips)
    job.write_words(name, [f" {result.text}" for result in results])
