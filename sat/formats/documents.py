"""What people read: plain text, a Word document and a spreadsheet."""

import re
from csv import writer
from io import BytesIO, StringIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from sat.formats.passages import clock, one_line, shown_name, title
from sat.transcript import Transcript

# Where a cell could open with a formula. In much of the world a semicolon also starts a cell.
FORMULA = re.compile(r'(?:^|(?<=;))(?="?[=+\-@＝＋－＠])')


def txt(transcript: Transcript) -> str:
    return "\n".join(
        f"[{clock(start)}] {name}: {text}".rstrip() + "\n"
        for start, _, name, text in _rows(transcript)
    )


def csv(transcript: Transcript) -> str:
    """A row for each paragraph. The byte order mark tells Excel that the file is UTF-8."""
    table = StringIO()
    rows = writer(table)
    rows.writerow(["start", "end", "speaker", "text"])
    for start, end, name, text in _rows(transcript):
        rows.writerow(
            [f"{start:.3f}", f"{end:.3f}", FORMULA.sub("'", name), FORMULA.sub("'", text)]
        )
    return "\ufeff" + table.getvalue()


def docx(transcript: Transcript) -> bytes:
    from docx import Document
    from docx.shared import RGBColor

    document = Document()
    heading = one_line(title(transcript))
    properties = document.core_properties
    properties.title, properties.author, properties.comments = heading[:255], "", ""
    document.add_heading(heading, level=1)
    for start, _, name, text in _rows(transcript):
        paragraph = document.add_paragraph()
        paragraph.add_run(f"[{clock(start)}] ").font.color.rgb = RGBColor(0x66, 0x66, 0x66)
        paragraph.add_run(f"{name}: ").bold = True
        paragraph.add_run(text)
    saved = BytesIO()
    document.save(saved)
    return _undated(saved)


def _undated(archive: BytesIO) -> bytes:
    """The same zip file without the time of writing, so that equal content gives equal bytes."""
    copy = BytesIO()
    with ZipFile(archive) as source, ZipFile(copy, "w") as target:
        for name in source.namelist():
            target.writestr(ZipInfo(name), source.read(name), ZIP_DEFLATED)
    return copy.getvalue()


def _rows(transcript: Transcript) -> list[tuple[float, float, str, str]]:
    """Start, end, name and text of each paragraph; of each turn, where there are no words."""
    if not transcript.words:
        return [(turn.start, turn.end, shown_name(turn.speaker), "") for turn in transcript.turns]
    return [
        (p.start, p.end, shown_name(p.speaker), one_line(p.text)) for p in transcript.paragraphs
    ]
