"""Fit a back-end to new recordings, and keep it as a bundle."""
