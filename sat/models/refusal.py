"""The one failure of a download that callers tell apart from the others."""

from sat.errors import SatError


class Refused(SatError):
    """The hub was reached and will not serve this."""

    status = 0
