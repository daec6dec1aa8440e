"""`sat train backend`: from a folder of labelled recordings to a bundle."""

from sat.scoring import require_metrics

require_metrics()
