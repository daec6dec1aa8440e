"""The parts of a running server, which all its routes share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from sat.options import Options
from sat.pipeline.entry import Pipeline
from sat.server.jobs import Queue
from sat.server.library import listing
from sat.server.library.bin import Bin
from sat.server.library.documents import Documents
from sat.server.library.folder import Library, opened
from sat.server.library.sounds import Sounds
from sat.server.library.transcriptions import Transcriptions


@dataclass(frozen=True)
class Site:
    options: Options
    pipeline: Pipeline
    queue: Queue
    library: Library
    transcriptions: Transcriptions
    documents: Documents
    sounds: Sounds
    bin: Bin
    upload_limit: int  # bytes


@contextmanager
def open_site(folder: Path | None, options: Options, upload_limit: int) -> Iterator[Site]:
    """The site of a folder, which goes on with whatever its last server left undone."""
    with opened(folder) as library:
        pipeline = Pipeline(options, llm=None)  # The language model serves pasted text alone.
        sounds, documents = Sounds(library), Documents(library)
        queue = Queue(pipeline.models.threads)
        transcriptions = Transcriptions(library, pipeline, queue, sounds)
        sounds.tidy()
        documents.refresh_all()
        listing.rows(library)  # So that the first visit finds them read.
        try:
            parts = transcriptions, documents, sounds, Bin(library)
            yield Site(options, pipeline, queue, library, *parts, upload_limit)
        finally:
            transcriptions.stop()
            documents.refresh_all()
