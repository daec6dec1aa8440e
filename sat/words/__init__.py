"""From speech regions to timed words, with Whisper."""
