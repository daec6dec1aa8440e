"""The review page, and the local server that shows it."""
