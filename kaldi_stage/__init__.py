"""Samples in, speaker turns out. `diarizer.py` shows the whole way."""
