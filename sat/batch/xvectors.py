"""Diarizing with no audio, from x-vectors that were made elsewhere."""

from collections.abc import Sequence
from pathlib import Path

from sat import progress
from sat.batch.outputs import Destination, Outputs
from sat.batch.plan import Item, named_apart
from sat.batch.report import Row, summarise
from sat.formats.ids import field_id
from sat.options import Options
from sat.pipeline.given import cluster_xvectors
from sat.runtime.state import digest
from sat.speakers.diarizing import to_turns
from sat.transcript import Run, Transcript


def transcripts(options: Options) -> list[Transcript]:
    """One for each recording that the segments name."""
    with progress.recording() as notices:
        found = cluster_xvectors(options)
    run = Run(settings=options.settings(with_words=False), notices=tuple(notices))
    return [
        Transcript(turns=to_turns(each), run=run, id=id).rounded() for id, each in found.items()
    ]


def deliver(found: Sequence[Transcript], options: Options, where: Destination) -> list[Row]:
    names = [Path(f"{field_id(str(transcript.id))}.ark") for transcript in found]
    rows = []
    for transcript, item in zip(
        found, named_apart([Item((name,), options, name) for name in names]), strict=True
    ):
        outputs, summary = Outputs(item, where), summarise(transcript, None)
        outputs.write(transcript, digest(transcript.id), summary)
        rows.append(Row(str(transcript.id), "done", outputs.names, summary))
    return rows
