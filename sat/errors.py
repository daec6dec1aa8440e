"""The one exception that users are meant to see."""


class SatError(Exception):
    """Something the user can put right. The message is one line: the file, then the cause."""
