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
    """Without private settings, nor any model or notice that repeats one or holds a path."""
    settings = {key: it for key, it in run["settings"].items() if _is_public(key, it)}
    private = _texts([it for key, it in run["settings"].items() if key not in settings])

    def is_safe(text: str) -> bool:
        return not PATH.search(text) and not any(secret in text for secret in private)

    return run | {
        "models": {key: name for key, name in run["models"].items() if is_safe(name)},
        "settings": settings,
        "notices": [notice for notice in run["notices"] if is_safe(notice)],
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


def _texts(value: Any) -> list[str]:
    if isinstance(value, dict):
        return _texts(list(value.values()))
    if isinstance(value, list | tuple):
        return [text for item in value for text in _texts(item)]
    return [value] if isinstance(value, str) and value else []


def _is_public(key: str, value: Any) -> bool:
    if isinstance(value, str):
        return key in PUBLIC_SETTINGS and not PATH.search(value)
    return isinstance(value, int | float | None)
