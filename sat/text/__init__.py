"""Text in any language: punctuation, direction, fillers and folding."""
