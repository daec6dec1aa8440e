"""Mending speaker labels with a language model."""
