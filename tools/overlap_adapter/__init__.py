"""Trains the adapter with which Parakeet follows one speaker through overlap."""
