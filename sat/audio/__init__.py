"""Any audio or video, as 16 kHz samples on the player's timeline."""

from sat.audio.recording import Audio, Recording, open_recording, probe

__all__ = ["Audio", "Recording", "open_recording", "probe"]
