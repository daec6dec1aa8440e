"""Words as a reader meets them: reading order, paragraphs, clean text and cues."""
