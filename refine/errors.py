"""The one exception of this package."""


class RefineError(ValueError):
    """A model, text or setting that can't be used. The message is one line."""
