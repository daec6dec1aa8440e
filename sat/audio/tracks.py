"""The files of a recording that came as tracks, which its transcript lists in its settings."""

from sat.transcript import Transcript


def tracks(transcript: Transcript) -> list[tuple[str, str]]:
    """Each track's file name and hash. A file's settings are free in form, so they are checked."""
    match transcript.run.settings.get("tracks"):
        case [*listed] if all(isinstance(track, dict) for track in listed):
            return [(str(track.get("name")), str(track.get("sha256"))) for track in listed]
    return []


def sound_files(transcript: Transcript) -> list[tuple[str, str]]:
    """The same for its tracks, or else for its one file, if the transcript knows it."""
    source = transcript.source
    return tracks(transcript) or ([(source.name, source.sha256)] if source else [])
