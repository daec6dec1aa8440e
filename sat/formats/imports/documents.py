"""The lines of a typed document: Word, Markdown, a spreadsheet's table or plain text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile
from zlib import error as ZlibError

from sat.errors import SatError
from sat.files import read_text
from sat.formats.table import read_table

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_SIGNS = {f"{_W}tab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
# Tracked deletions, text boxes, and the reading aids over Japanese words.
_NOT_TEXT = (f"{_W}del", f"{_W}moveFrom", f"{_W}txbxContent", f"{_W}rt")
_CROSSED_OUT = (f"{_W}strike", f"{_W}dstrike", f"{_W}vanish")
_FORMULA_GUARD = re.compile(r"""(?:^|(?<=;))'(?="?[=+\-@＝＋－＠])""")  # as sat's CSV has it
_OTHER_DOCUMENTS = (".doc", ".odt", ".rtf", ".pdf", ".pages", ".xlsx", ".html")


@dataclass(frozen=True)
class Line:
    text: str  # A table's cells have tabs between them.
    heading: bool = False


def read_lines(path: Path) -> list[Line]:
    suffix = path.suffix.lower()
    if suffix in _OTHER_DOCUMENTS:
        raise SatError(f"{path}: sat can't read {suffix} files; save it as .docx or as plain text")
    if suffix == ".docx":
        return list(_word_lines(path))
    if suffix in (".md", ".markdown"):
        return list(_markdown_lines(read_text(path)))
    if suffix in (".csv", ".tsv"):
        return [_row([_FORMULA_GUARD.sub("", c) for c in row.cells]) for row in read_table(path)]
    return plain_lines(read_text(path))


def plain_lines(text: str) -> list[Line]:
    return [Line(line) for line in text.splitlines()]


def _row(cells: list[str]) -> Line:
    return Line("\t".join(" ".join(cell.split()) for cell in cells))


def _word_lines(path: Path) -> Iterator[Line]:
    """The document as it reads with every tracked change accepted."""
    from docx import Document

    try:
        with path.open("rb") as stream:
            document = Document(stream)
        body, styles = document.element.body, document.styles
    except OSError as error:
        raise SatError(f"{path}: {error.strerror or error}") from None
    except (BadZipFile, ZlibError, EOFError, KeyError, ValueError, SyntaxError):
        raise SatError(f"{path}: not a Word document, or one with a password or damage") from None
    headings = {s.style_id for s in styles if re.match("Heading|Title|Subtitle", s.name or "")}
    for element in list(body.iter(*_NOT_TEXT)):
        if len(element):  # An empty one marks a paragraph's end or a row as deleted.
            element.getparent().remove(element)
    carried = ""
    for block in body.iter(f"{_W}p", f"{_W}tr"):
        if next(block.iterancestors(f"{_W}tr"), None) is not None:
            continue
        if block.tag == f"{_W}tr":
            yield from _word_row(block)
            continue
        carried += _word_text(block)
        if block.find(f"{_W}pPr/{_W}rPr/{_W}del") is None:  # Or it runs on into the next.
            yield from (Line(line, block.style in headings) for line in carried.split("\n"))
            carried = ""
    yield Line(carried)


def _word_row(row: Any) -> list[Line]:
    cells = ["\n".join(map(_word_text, cell.iter(f"{_W}p"))) for cell in row.iter(f"{_W}tc")]
    return plain_lines(cells[0]) if len(cells) == 1 else [_row(cells)]


def _word_text(paragraph: Any) -> str:
    return "".join(
        (part.text or "") if part.tag == f"{_W}t" else _SIGNS.get(part.tag, "")
        for run in paragraph.iter(f"{_W}r")
        if not any(map(_is_crossed_out, run.iterfind(f"{_W}rPr/*")))
        for part in run
    )


def _is_crossed_out(look: Any) -> bool:
    return look.tag in _CROSSED_OUT and look.get(f"{_W}val") not in ("0", "false", "off")


def _markdown_lines(text: str) -> Iterator[Line]:
    from markdown_it import MarkdownIt

    # These would swallow speech: an indented line, `[Ann]: Yes.`, and a line above `---`.
    parser = MarkdownIt("js-default").disable(["code", "reference", "lheading"])
    cells: list[str] = []
    opened = ""
    for token in parser.parse(re.sub(r"\A---\n(?:[\w-]+:.*\n)+---\n", "", text)):
        if token.type == "inline" and opened in ("th_open", "td_open"):
            cells.append(_markdown_text(token))
        elif token.type in ("inline", "fence"):
            lines = _markdown_text(token).split("\n")
            yield from (Line(line, opened == "heading_open") for line in lines)
        elif token.type == "tr_close":
            yield _row(cells)
            cells = []
        opened = token.type


def _markdown_text(token: Any) -> str:
    parts, struck = [], 0
    for child in token.children or [token]:
        struck += (child.type == "s_open") - (child.type == "s_close")
        if not struck and child.type != "image":
            parts.append("\n" if child.type.endswith("break") else child.content)
    return "".join(parts)
