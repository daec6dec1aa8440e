"""The served folder: its list, uploads, jobs and bin, and saving edits."""
