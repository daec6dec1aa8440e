"""The files of a recording that came as tracks, which its transcript lists in its settings."""

from sat.transcript import Transcript


def tracks(transcript: Transcript) -> list[tuple[str, str]]:
    """Each track's file name and hash. A file's settings are free in form, so they are checked."""
    match transcript.run.settings.get("tracks"):
        case [*listed] if all(isinstance(track, dict) for track in listed):
            return [(str(track.get("name")), str(track.get("sha256"))) for track in listed]
    return []
