"""Words and speaker labels in, better labels out."""
