"""Files that users bring: one module per format."""
