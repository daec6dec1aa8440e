"""Whisper, on CTranslate2 or on OpenAI's own code."""
