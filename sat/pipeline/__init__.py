"""From audio to a transcript. `entry.py` is the way in, and `offline.py` the way through."""
