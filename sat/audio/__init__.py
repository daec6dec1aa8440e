"""Any audio or video, as 16 kHz samples on the player's timeline."""

from sat.audio.recording import Audio, Recording, open_recording, probe

__all__ = ["MEDIA_SUFFIXES", "Audio", "Recording", "open_recording", "probe"]

# What a walk through a folder picks up. A file that is named outright may have any suffix.
_AUDIO = "aac ac3 aif aifc aiff amr ape au awb caf ds2 dss eac3 flac gsm m4a m4b mka mp2 mp3 mpga"
_MORE_AUDIO = "oga ogg opus sph spx voc w64 wav wave weba wma wv"
_VIDEO = "3g2 3gp asf avi flv m2ts m4v mkv mov mp4 mpeg mpg mts mxf ogv ts vob webm wmv"
MEDIA_SUFFIXES = frozenset(f".{suffix}" for suffix in f"{_AUDIO} {_MORE_AUDIO} {_VIDEO}".split())
