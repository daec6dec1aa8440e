"""Names that a speaker nearly got. A transcript keeps them among its notices."""

import re

from sat.transcript import Transcript

_NOTICE = "Speaker {} may be {}, but the voices are not alike enough to be sure"
_GUESS = re.compile(_NOTICE.format(r"(\d+)", "(.+)"))


def guess_notice(label: str, name: str) -> str:
    return _NOTICE.format(label, name)


def guesses(transcript: Transcript) -> dict[str, str]:
    """From label to name, where that speaker is still a number and nobody has the name."""
    found = filter(None, map(_GUESS.fullmatch, transcript.run.notices))
    speakers = transcript.speakers
    return {each[1]: each[2] for each in found if each[1] in speakers and each[2] not in speakers}
