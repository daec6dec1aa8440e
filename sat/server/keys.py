"""The secrets that open the server."""

import hmac
import os
import secrets
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_data_path

from sat import progress
from sat.errors import SatError
from sat.files import write_atomic

SECRET_BYTES = 32


@dataclass(frozen=True)
class Keys:
    token: str  # Opens the pages and the library.
    api_key: str  # Opens /v1 alone.
    _tickets: set[str] = field(default_factory=set)

    def ticket(self) -> str:
        """A stand-in for the token that works once: other users can read a command line."""
        self._tickets.add(ticket := secrets.token_urlsafe())
        return ticket

    def redeem(self, ticket: str) -> bool:
        valid = ticket in self._tickets
        self._tickets.discard(ticket)
        return valid


def keys_for(folder: Path) -> Keys:
    """The token outlasts a restart, so that an open tab can still save its edits.

    It is made from a secret that is kept outside the folder, which users share and copy.
    """
    token = hmac.new(_secret(), os.fsencode(folder), "sha256").hexdigest()[:32]
    return Keys(token, os.environ.get("SAT_API_KEY", "").strip() or token)


def same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode(errors="replace"))


def _secret() -> bytes:
    path, new = user_data_path("sat") / "server-secret", secrets.token_bytes(SECRET_BYTES)
    try:
        if path.is_file() and len(kept := path.read_bytes()) == SECRET_BYTES:
            return kept
        write_atomic(path, new, private=True)
    except (OSError, SatError):
        progress.notice(f"{path} can't be kept, so the token will change at the next start.")
    return new
