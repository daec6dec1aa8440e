"""`sat align`."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from sat.cli.flags import FLAGS, with_options
from sat.cli.transcripts import conclude, counted
from sat.errors import SatError
from sat.options import Options

_SHOWN = (
    *("speakers", "min_speakers", "max_speakers", "voices", "model", "language", "vocabulary"),
    *("track", "channels", "embedder", "backend", "threads", "device", "state"),
)


@with_options(*(name for name in FLAGS if name not in _SHOWN))
def command(
    options: Options,
    texts: Annotated[
        list[Path],
        typer.Argument(metavar="TEXT...", help="DOCX, text, Markdown, SRT or VTT, or folders."),
    ],
    audio: Annotated[
        Path | None,
        Option(metavar="FILE", help="The recording, or a folder of them. By default, beside TEXT."),
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="DIR", help="Where to write the JSON; - prints it."),
    ] = None,
    overwrite: Annotated[
        bool,
        Option("--overwrite", metavar="", help="Listen again, though the transcript exists."),
    ] = False,
) -> None:
    """Time a typed transcript, or bring corrections made in Word into the JSON."""
    from sat.aligning.files import Task, plan, plan_folder
    from sat.cli.console import say
    from sat.pipeline.aligning import Aligner
    from sat.study.folders import each

    aligner = Aligner(options)
    if output == Path("-"):
        if len(texts) > 1 or texts[0].is_dir():
            raise SatError("-o - prints one transcript, so give one text")
        sys.stdout.buffer.write(aligner.result(plan(texts[0], audio), overwrite).render("json"))
        return

    def run(item: Path | Task) -> str:
        task = item if isinstance(item, Task) else plan(item, audio, output)
        file, changes = aligner.run(task, overwrite)
        if changes is None or (not any(changes) and file != task.stored):
            return f"Wrote {file}"
        if not any(changes):
            return f"{file} already has the words of {task.text.name}"
        added, removed, moved = changes
        return (
            f"Updated {file}: {counted(added, 'word')} in, {removed:,} out,"
            f" {moved:,} with another speaker"
        )

    items = [i for t in texts for i in (plan_folder(t, audio, output) if t.is_dir() else [t])]
    if not items:
        say("No new or edited text was found.")
    failures: list[SatError] = []
    for line in each(items, run, failures):
        say(line)
    conclude(failures, len(items))
