"""Timing a typed text by matching it with recognised words. Start at `alignment.py`."""
