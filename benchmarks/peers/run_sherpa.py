"""sherpa-onnx at its defaults, on the two networks that sat uses."""

import job
import sherpa_onnx as sherpa

threads = job.SETTINGS["threads"]
segmenter = sherpa.OfflineSpeakerSegmentationPyannoteModelConfig(job.SETTINGS["segmenter"])
diarizer = sherpa.OfflineSpeakerDiarization(
    sherpa.OfflineSpeakerDiarizationConfig(
        segmentation=sherpa.OfflineSpeakerSegmentationModelConfig(segmenter, num_threads=threads),
        embedding=sherpa.SpeakerEmbeddingExtractorConfig(job.SETTINGS["embedder"], threads),
        clustering=sherpa.FastClusteringConfig(),
    )
)
for name, samples in job.recordings():
    turns = diarizer.process(samples).sort_by_start_time()
    job.write_turns(name, [(turn.start, turn.end, turn.speaker) for turn in turns])
