"""`sat train backend`: from a folder of labelled recordings to a bundle."""

from sat.extras import require_metrics

require_metrics()
