"""The review page: one file that holds a transcript, its sound and an editor."""
