"""The sizes that Parakeet's converted networks and their callers share."""

MEL_BINS = 128
STATE_WIDTH = 640  # of the predictor and the joint
LONGEST_FRAMES = 400  # that the converted encoder takes
