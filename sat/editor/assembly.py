"""Putting a folder of HTML, CSS and JavaScript modules together as one self-contained page.

The modules go in unchanged, as the `data:` addresses of an import map. Such an address has no
folder, so they import each other by bare file name: `import { byId } from "dom.js"`.
"""

import hashlib
import json
from base64 import b64encode
from collections.abc import Mapping
from html import escape
from importlib.resources import files
from importlib.resources.abc import Traversable
from string import Template
from typing import Any

COMMON = files("sat.editor") / "common"


def assemble(
    folder: Traversable,
    name: str,
    title: str,
    data: Mapping[str, Any],
    *,
    served: bool,
    blocks: str = "",
) -> str:
    """The page that `name`.html and `name`.js in `folder` make, with all its styles and modules.

    Scripts read each item of `data` with `embedded(key)`. `blocks` is further markup. A page that
    is not `served` may connect to nothing.
    """
    parts = {
        "name": name,
        "title": escape(title),
        "style": "".join(file.read_text("utf-8") for file in _sources(folder, ".css")),
        "icons": (COMMON / "icons.svg").read_text("utf-8"),
        "body": (folder / f"{name}.html").read_text("utf-8"),
        "data": "\n".join([*(data_block(*item) for item in data.items()), blocks]),
        "modules": json.dumps({"imports": {f.name: _address(f) for f in _sources(folder, ".js")}}),
    }
    # A nonce, unlike a hash, passes to what a script imports. No data can hold its own digest.
    nonce = hashlib.sha256("".join(parts.values()).encode(errors="replace")).hexdigest()
    connect = "'self'" if served else "'none'"
    policy = (
        f"default-src 'none'; style-src 'nonce-{nonce}'; script-src 'nonce-{nonce}'; img-src data:;"
        f" media-src blob: file: 'self'; connect-src {connect}; base-uri 'none'; form-action 'none'"
    )
    frame = Template((COMMON / "frame.html").read_text("utf-8"))
    return frame.substitute(parts, nonce=nonce, policy=policy)


def data_block(name: str, value: Any) -> str:
    """With no `<` in it, nothing in the data can end the element."""
    text = json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
    return f'<script type="application/json" id="{name}-data">{text}</script>'


def _sources(folder: Traversable, suffix: str) -> list[Traversable]:
    listed = (sorted(place.iterdir(), key=lambda file: file.name) for place in (COMMON, folder))
    return [file for found in listed for file in found if file.name.endswith(suffix)]


def _address(module: Traversable) -> str:
    code = f"{module.read_text('utf-8')}\n//# sourceURL={module.name}\n"  # Its name in a trace.
    return f"data:text/javascript;base64,{b64encode(code.encode()).decode()}"
