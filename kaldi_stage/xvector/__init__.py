"""The recipe for the builtin speaker network. Only `augment` and `simulate` run without torch."""
