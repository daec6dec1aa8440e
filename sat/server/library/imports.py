"""What becomes of a file that is dropped on the page. A duplicate or a bad one is not kept."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from sat.aligning.files import TEXT_SUFFIXES, Task
from sat.audio import probe
from sat.audio.finder import find_recording, remember_recording
from sat.errors import SatError
from sat.files import file_hash
from sat.formats.imports import transcripts
from sat.pipeline.aligning import Aligner, read_text
from sat.server.library.folder import Library, free
from sat.server.library.recordings import header, identical, transcripts_of, untranscribed
from sat.server.site import Site
from sat.store.writer import editing
from sat.transcript import Transcript

Outcome = dict[str, Any]  # the id of a `job` or a `transcript`, or `choices` for the user


def add(site: Site, upload: Path, query: Mapping[str, str]) -> Outcome:
    """`query` has the file's `name` and the settings.

    With `again`, a known recording is transcribed. `to` is the id of what a text belongs to.
    """
    path = site.library.path_for(query.get("name", ""))
    with _called(upload, path.name) as file:
        if path.suffix.lower() in TEXT_SUFFIXES:
            return _add_text(site, file, path, query)
        if path.suffix.lower() == ".json":
            return _add_transcript(site, file, path)
        return _add_recording(site, file, path, query)


@contextmanager
def _called(upload: Path, name: str) -> Iterator[Path]:
    """The upload with the user's name for it, since readers go by its suffix."""
    file = upload.replace(upload.with_name(f"{upload.name} {name}"))
    try:
        yield file
    except SatError as error:
        raise SatError(str(error).replace(str(file), name)) from error
    finally:
        file.unlink(missing_ok=True)


def _add_transcript(site: Site, file: Path, path: Path) -> Outcome:
    library, transcript, stem = site.library, transcripts.load(file), path.stem
    if transcripts.is_foreign(file):
        transcript = replace(transcript, id=(stem := transcripts.recording_stem(path)))
    file.write_bytes(transcript.render("json"))
    if known := identical(file, (entry.path for entry in library.entries())):
        return {"transcript": library.id_of(known), "known": library.place(known)}
    recording = _waiting_recording(library, transcript, path)
    with library.lock:
        if recording and not recording.with_suffix(".json").exists():
            path = recording.with_suffix(".json")
            if job := site.transcriptions.ids().get(recording):
                site.transcriptions.cancel(job)
            remember_recording(path.parent, [recording])
        else:
            path = free(path.with_name(f"{stem}.json"))
        path.parent.mkdir(parents=True, exist_ok=True)
        with editing([path]) as edit:
            edit.save(path, replace(transcript, inputs=()))
    return {"transcript": library.id_of(path)}


def _waiting_recording(library: Library, transcript: Transcript, path: Path) -> Path | None:
    """The transcript's recording, if that is in the library with no transcript yet."""
    if not (source := transcript.source):
        return None
    stems = path.stem, Path(source.name).stem
    alike = (each for each in untranscribed(library) if each.stem.startswith(stems))
    return next((each for each in alike if file_hash(each) == source.sha256), None)


def _add_text(site: Site, file: Path, path: Path, query: Mapping[str, str]) -> Outcome:
    """A text goes to the untranscribed recording of its name. Captions with none are opened.

    Otherwise the user is asked, since a text changes the words of the transcript that it is given.
    """
    library, stem = site.library, transcripts.recording_stem(path)
    read_text(file)
    waiting = {library.id_of(each): each for each in untranscribed(library)}
    namesakes = (id for id, each in waiting.items() if each.with_suffix("") == path.with_name(stem))
    if (to := query.get("to") or next(namesakes, None)) in waiting:
        jobs = site.transcriptions
        job = jobs.ids().get(waiting[to]) or jobs.order(waiting[to], query)
        jobs.add_text(job, file, path.name)
        return {"job": job}
    if transcripts.is_captions(path):
        return _add_transcript(site, file, path)
    if to:
        return _correct(site, to, file)
    own = {entry.id: entry.path for entry in library.entries() if entry.path.suffix == ".json"}
    if not (choices := waiting | own):
        raise SatError(f"{path.name}: a text needs its recording; drop the two together")
    likeness = {id: SequenceMatcher(None, stem, each.stem).ratio() for id, each in choices.items()}
    ranked = sorted(choices, key=lambda id: -likeness[id])
    return {"choices": [{"id": id, "place": library.place(choices[id])} for id in ranked]}


def _correct(site: Site, id: str, text: Path) -> Outcome:
    with site.library.lock:
        site.documents.refresh(id)
        if not transcripts.load(file := site.library.find(id)).words:
            raise SatError(f"{file.name}: has no words to correct")
        _, changes = Aligner(site.options).run(Task(text, file, file))
    return {"transcript": id, "changes": changes}


def _add_recording(site: Site, file: Path, path: Path, query: Mapping[str, str]) -> Outcome:
    seconds = probe(file, site.options.track)
    library, sha256 = site.library, file_hash(file)
    there = identical(file, library.recordings())
    made = [] if "again" in query else transcripts_of(library, sha256)
    if silent := [entry.path for entry in made if not find_recording(header(entry))]:
        there = there or _keep_beside(library, file, path.name, silent[0])
        for transcript in silent:
            remember_recording(transcript.parent, [there], sha256)
        return {"transcript": library.id_of(silent[0]), "as_sound": True}
    if made:
        return {"transcript": made[0].id, "known": library.place(made[0].path)}
    if "again" not in query and seconds and _gives_sound(site, file, path, seconds):
        return {"transcript": library.id_of(path.with_suffix(".json")), "as_sound": True}
    if there:
        return {"job": site.transcriptions.order(there, query)}
    return {"job": site.transcriptions.add(file, library.place(path), query)}


def _gives_sound(site: Site, file: Path, path: Path, seconds: float) -> bool:
    """Another tool's transcript knows no recording, so it takes one of its name and length."""
    with suppress(SatError):
        transcript = transcripts.load(own := path.with_suffix(".json"))
        fits = math.isclose(seconds, transcript.duration, rel_tol=0.1, abs_tol=10)
        if fits and not transcript.source and not _plays(site, own):
            site.sounds.choose(own, file, path.name)
            return True
    return False


def _plays(site: Site, transcript: Path) -> bool:
    with suppress(SatError):
        return site.sounds.of(transcript).exists()
    return False


def _keep_beside(library: Library, file: Path, name: str, transcript: Path) -> Path:
    """Under its own name if that is free, or else under the transcript's."""
    with library.lock:
        own, paired = transcript.with_name(name), transcript.with_suffix(file.suffix)
        path = free(own) if free(own) == own or paired.exists() else paired
        library.take(file, path)
    return path
