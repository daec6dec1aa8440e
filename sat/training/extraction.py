"""Write the x-vectors of recordings for Kaldi, or for `sat diarize --xvectors`."""

from collections.abc import Sequence
from pathlib import Path

from kaldi_stage.adaptation.bundle import check_target, write_bundle
from kaldi_stage.kaldi import files
from kaldi_stage.kaldi.vad import find_speech
from kaldi_stage.recipes import embed_windows
from kaldi_stage.types import ModelError
from sat import progress
from sat.audio import open_recording
from sat.errors import SatError, as_sat_error
from sat.files import StrPath, check_writable
from sat.formats.speech import read_speech
from sat.pipeline.given import check_times
from sat.runtime.workers import Workers
from sat.speakers.networks import load_speaker_models
from sat.training.bundles import bundle_folder


@as_sat_error(ModelError)
def write_xvectors(
    recordings: Sequence[Path],
    output: Path,
    *,
    speech: StrPath | None = None,
    embedder: StrPath = "auto",
    backend: StrPath | None = None,
    threads: int | None = None,
) -> int:
    """Write `xvector.ark`, `xvector.scp`, `segments` and the back-end; give the vectors' number."""
    names: dict[str, Path] = {}
    for path in recordings:
        if (first := names.setdefault("_".join(path.stem.split()), path)) != path:
            raise SatError(f"{path}: would have the same recording id as {first}")
    check_writable(output)
    check_target(output)
    models = load_speaker_models(embedder, backend)
    segments, table = [], {}
    with Workers(threads) as run:
        for name, path in names.items():
            given = read_speech(speech, name, len(names) > 1) if speech else None
            with open_recording(path) as recording:
                if given is not None:
                    check_times(given, recording.source, str(speech))
                regions = find_speech(recording.samples) if given is None else given
                windows = embed_windows(recording.samples, regions, models.embedder, run)
            if not len(windows.spans):
                progress.notice(f"{path.name}: no speech found")
            for (start, end), xvector in zip(windows.spans, windows.xvectors, strict=True):
                key = f"{name}-{round(100 * start):08}-{round(100 * end):08}"
                segments.append(files.Segment(key, name, start, end))
                table[key] = xvector
    with bundle_folder(output, recordings):
        write_bundle(output, models.backend, models.embedder, models.name)
        files.write_table(output / "xvector.ark", dict(sorted(table.items())))  # in Kaldi's order
        files.write_segments(output / "segments", sorted(segments, key=lambda segment: segment.key))
    return len(table)
