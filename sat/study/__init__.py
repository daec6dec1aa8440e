"""Work on finished transcripts, one or a folder at a time. No recogniser is loaded."""
