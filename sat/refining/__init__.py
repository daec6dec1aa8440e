"""Mending speaker labels with a language model."""

from sat.extras import require_refine

require_refine()
