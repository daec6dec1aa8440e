"""References and hypotheses in, error counts out."""
