"""`sat train backend`: from a folder of labelled recordings to a bundle."""
