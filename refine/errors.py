"""The one exception of this package."""


class RefineError(ValueError):
    """A model, text or setting that can't be used. The message is one line."""


def headline(error: Exception) -> str:
    """Another library's error, in one line."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
