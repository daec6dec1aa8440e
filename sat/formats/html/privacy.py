"""What of a run's record may go into a page that will be passed on."""

import hashlib
import json
import re
from typing import Any

# Any other setting that isn't a number or a switch may hold the user's words or name their files.
PUBLIC_SETTINGS = frozenset(
    ["sat", "model", "engine", "embedder", "llm", "device", "language", "channels", "recipe"]
)
# A path from the root, the home folder or the current one, or any path of Windows.
PATH = re.compile(r"""(?:^|[\s'"(=])(?:~|\.{1,2})?/\S|\\""")


def public_run(run: dict[str, Any]) -> dict[str, Any]:
    return run | {
        "models": {key: name for key, name in run["models"].items() if not PATH.search(name)},
        "settings": {key: it for key, it in run["settings"].items() if _is_public(key, it)},
        "notices": [notice for notice in run["notices"] if not PATH.search(notice)],
    }


def withheld(run: dict[str, Any]) -> dict[str, Any] | None:
    """The names of what `public_run` leaves out, and a mark by which to know this run again.

    The mark is of the public part, as a short vocabulary could be guessed from its own digest.
    """
    public = public_run(run)
    names = [key for key in run["settings"] if key not in public["settings"]]
    names += [part for part in ("models", "notices") if public[part] != run[part]]
    mark = hashlib.sha256(json.dumps([public, names]).encode()).hexdigest()
    return {"names": names, "digest": mark} if names else None


def _is_public(key: str, value: Any) -> bool:
    if isinstance(value, str):
        return key in PUBLIC_SETTINGS and not PATH.search(value)
    return isinstance(value, int | float | None)
