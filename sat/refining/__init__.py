"""Mending speaker labels from the text."""

from sat.extras import require_refine

require_refine()
