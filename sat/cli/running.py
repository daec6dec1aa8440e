"""What `sat transcribe` and `sat diarize` do. Imported only once one of them runs."""

import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import typer

from sat.audio import probe
from sat.batch import report
from sat.batch import running as batch
from sat.batch.outputs import Destination
from sat.batch.plan import Item, plan
from sat.batch.report import Row
from sat.cli import FAILED, PARTLY_FAILED
from sat.cli.summary import show_archive, show_failures, show_recording
from sat.errors import SatError
from sat.files import check_writable
from sat.formats import parse_formats, render
from sat.layout.style import PLAIN, Style
from sat.options import Options
from sat.pipeline.entry import Pipeline
from sat.pipeline.offline import Result
from sat.text.languages import check_language
from sat.transcript import Transcript

STDOUT = Path("-")
JOINABLE = ("rttm", "stm", "ctm")  # Each line names its recording.
WITHOUT_WORDS = ("rttm", "json", "textgrid", "html")


def destination(
    folder: Path,
    formats: Sequence[str] | None,
    overwrite: bool,
    with_words: bool,
    style: Style = PLAIN,
) -> Destination:
    usual = ("txt" if folder == STDOUT else "srt,rttm,json") if with_words else "rttm"
    chosen = parse_formats(formats or usual)
    if folder == STDOUT and len(chosen) > 1:
        raise SatError("-o - prints one format; name just one with --format")
    if not with_words and (needy := [name for name in chosen if name not in WITHOUT_WORDS]):
        raise SatError(
            f"{needy[0]} needs words; use `sat transcribe`, or {', '.join(WITHOUT_WORDS)}"
        )
    return Destination(folder, chosen, with_words, overwrite, style)


def run(
    inputs: Sequence[Path],
    options: Options,
    where: Destination,
    as_tracks: bool,
    manifest: Path | None,
    report_path: Path | None,
    ray: str | None,
) -> None:
    options = replace(options, language=check_language(options.language))
    if where.folder == STDOUT and (report_path or ray):
        raise SatError("--report and --ray need a folder for -o")
    if options.xvectors and not (inputs or manifest or where.with_words):
        return _from_xvectors(options, where)
    items = plan(
        inputs, options, manifest, as_tracks, None if where.folder == STDOUT else where.folder
    )
    is_archive = len(items) > 1 or bool(manifest) or (inputs[0].is_dir() and not as_tracks)
    if not is_archive:
        for file in items[0].files:
            probe(file, items[0].options.track)  # No folder is made for a file that can't be read.
    if where.folder == STDOUT:
        return _print_all(items, where)
    check_writable(where.folder)
    if is_archive:
        report_path = report_path or where.folder / "report.jsonl"
    if report_path:
        report.check_replaceable(report_path, where.overwrite)
    rows = _collect(items, where, ray, report_path, [path for path in inputs if path.is_dir()])
    if is_archive:
        show_archive(rows, report_path)
    elif rows[0].error:
        raise SatError(rows[0].error)
    else:
        show_recording(rows[0], where.folder)
    _exit(rows)


def _exit(rows: Sequence[Row]) -> None:
    if any(row.error for row in rows):
        raise typer.Exit(FAILED if all(row.error for row in rows) else PARTLY_FAILED)


def _collect(
    items: Sequence[Item],
    where: Destination,
    ray: str | None,
    report_path: Path | None,
    walked: list[Path],
) -> list[Row]:
    """The rows in the order of the items. However the job ends, the report has those so far."""
    ended: dict[str, Row] = {}
    runner: batch.Runner = batch.run_here
    if ray:
        from sat.batch.cluster import run_on_ray

        runner = partial(run_on_ray, ray)
    try:
        with closing(batch.run_all(items, where, runner)) as rows:
            for row in rows:
                ended[row.file] = row
    finally:
        in_order = [(item, ended[item.name]) for item in items if item.name in ended]
        if report_path and in_order:
            report.update(report_path, in_order, where.folder, walked)
    return [row for _, row in in_order]


def _print_all(items: Sequence[Item], where: Destination) -> None:
    show, pipeline = _printer(len(items), where), Pipeline(items[0].options)

    def transcribe(item: Item) -> Result:
        with batch.open_item(item, pipeline) as job:
            return pipeline.run(job, where.with_words)

    rows = []
    for item in items:
        found = batch.attempt(transcribe, item)
        if not isinstance(found, Row):
            show(replace(found.transcript, id=item.id))
            error = f"{item.name}: was printed without refinement" if found.unrefined else None
            found = Row(item.name, "failed" if error else "done", error=error)
        if found.error and len(items) == 1:
            raise SatError(found.error)
        rows.append(found)
    show_failures(rows)
    _exit(rows)


def _printer(count: int, where: Destination) -> Callable[[Transcript], None]:
    (format,) = where.formats
    if count > 1 and format not in JOINABLE:
        raise SatError(f"-o - can't print {count} recordings as {format}; name a folder")
    if format == "docx" and sys.stdout.isatty():
        raise SatError("docx is not text; send it to a file or name a folder")

    def show(transcript: Transcript) -> None:
        sys.stdout.buffer.write(render(transcript, format, style=where.style))
        sys.stdout.buffer.flush()

    return show


def _from_xvectors(options: Options, where: Destination) -> None:
    """No audio: the recordings are those that the segments name."""
    from sat.batch.xvectors import deliver, transcripts

    found = transcripts(options)
    if where.folder == STDOUT:
        show = _printer(len(found), where)
        for transcript in found:
            show(transcript)
    else:
        show_archive(deliver(found, options, where), None)
