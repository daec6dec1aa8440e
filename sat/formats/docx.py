"""A Word document."""

import re
from collections.abc import Iterator
from html import escape
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from docx import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.section import Section

from sat.layout.documents import Row, rows
from sat.layout.passages import clock, one_line, title
from sat.layout.style import Style
from sat.text.direction import SCRIPTS, has_rtl, is_rtl
from sat.transcript import Transcript

BODY = "word/document.xml"
GREY, BOLD = '<w:color w:val="666666"/>', "<w:b/><w:bCs/>"
HEADING = '<w:pStyle w:val="Heading1"/><w:suppressLineNumbers/>'
LINE_NUMBERS = f'<w:lnNumType {nsdecls("w")} w:countBy="1" w:restart="continuous"/>'
PAGE_NUMBER = f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'
# A stretch of one direction, from its first letter to its last.
FORWARDS = re.compile(rf"([^\W{SCRIPTS}](?:[^{SCRIPTS}]*[^\W{SCRIPTS}])?)")
BACKWARDS = re.compile(rf"([{SCRIPTS}](?:[\W\d{SCRIPTS}]*[{SCRIPTS}])?)")


def dumps(transcript: Transcript, style: Style) -> bytes:
    """python-docx makes the package. It slows with each paragraph, so those go in as XML."""
    document = Document()
    heading = one_line(title(transcript))
    properties = document.core_properties
    properties.title, properties.author, properties.comments = heading[:255], "", ""
    _number(document.sections[0], style)
    package = BytesIO()
    document.save(package)
    body = [_paragraph([(heading, "")], is_rtl(heading), HEADING)]
    body += (_paragraph(_parts(r, style), r.rtl) for r in rows(transcript, style, marks=True))
    return _filled(package, "".join(body).encode())


def _number(section: Section, style: Style) -> None:
    """Ask for line and page numbers, which Word works out as it lays out the text."""
    if style.line_numbers:  # The schema wants this element between the margins and the columns.
        section._sectPr.xpath("w:pgMar")[0].addnext(parse_xml(LINE_NUMBERS))
    if style.page_numbers:
        footer = section.footer.paragraphs[0]
        footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
        footer._p.append(parse_xml(PAGE_NUMBER))


def _parts(row: Row, style: Style) -> list[tuple[str, str]]:
    time = [(f"[{clock(row.start)}] ", GREY)] if style.times else []
    return [*time, (f"{row.name}: ", BOLD), (row.text, "")]


def _paragraph(parts: list[tuple[str, str]], rtl: bool, look: str = "") -> str:
    runs = "".join(
        f"<w:r><w:rPr>{font}{'<w:rtl/>' * backwards}</w:rPr>"
        f'<w:t xml:space="preserve">{escape(run, quote=False)}</w:t></w:r>'
        for text, font in parts
        for run, backwards in _runs(text, rtl)
    )
    return f"<w:p><w:pPr>{look}{'<w:bidi/>' * rtl}</w:pPr>{runs}</w:p>"


def _runs(text: str, rtl: bool) -> Iterator[tuple[str, bool]]:
    """Word takes a direction from each run. Marks between two directions go the paragraph's way."""
    if not rtl and not has_rtl(text):
        yield text, False
        return
    for index, run in enumerate((FORWARDS if rtl else BACKWARDS).split(text)):
        if run:
            yield run, rtl != index % 2


def _filled(package: BytesIO, body: bytes) -> bytes:
    """The package with its body, and without the time, so that equal content gives equal bytes."""
    copy = BytesIO()
    with ZipFile(package) as source, ZipFile(copy, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            if name == BODY:
                content = content.replace(b"<w:body>", b"<w:body>" + body, 1)
            target.writestr(ZipInfo(name), content, ZIP_DEFLATED)
    return copy.getvalue()
