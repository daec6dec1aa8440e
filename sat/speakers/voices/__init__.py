"""Enrolled voices: their file, and the naming of speakers from it."""

from sat.speakers.voices.matching import Voices, name_speakers, name_voices, read_voices

__all__ = ["Voices", "name_speakers", "name_voices", "read_voices"]
