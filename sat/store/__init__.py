"""Transcripts on disk, with their exports, backups and recordings."""
