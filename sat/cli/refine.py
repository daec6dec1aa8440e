"""`sat refine`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from sat.cli.transcripts import conclude
from sat.errors import SatError


def command(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...",
            help="Transcripts as JSON, SRT, VTT or <speaker:1> text, or folders of them.",
        ),
    ],
    output: Annotated[Path, Option("--output", "-o", help="The folder to write to.")],
    llm: Annotated[
        str | None,
        Option(
            help="builtin (small, no download), a GGUF, a folder or a hub repo.",
            show_default="DiarizationLM-Gemma-4-E4B-v1, a download of 5.3 GB",
        ),
    ] = None,
    decoder: Annotated[
        str, Option(help="forced: ask only where tags go. free: generate every token.")
    ] = "forced",
    transfer: Annotated[
        str, Option(help="gated: a language model changes at most 5 words in a row. plain: any.")
    ] = "gated",
    prompt_format: Annotated[
        str | None,
        Option(help="gemma, llama or a template with {body}.", show_default="the model's"),
    ] = None,
    sure: Annotated[
        float, Option(help="Leave alone a word whose acoustic confidence is above this.")
    ] = 0.99,
    threads: Annotated[int | None, Option(help="CPU threads.", show_default="all")] = None,
    device: Annotated[str, Option(help="cpu, cuda or auto.")] = "cpu",
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace an earlier result, keeping a copy.")
    ] = False,
) -> None:
    """Mend speaker labels from the text. The words and their times stay as they are."""
    from sat import progress
    from sat.files import check_writable
    from sat.refining.files import Task, tasks
    from sat.refining.refiner import RefineOptions, Refiner
    from sat.study.folders import each

    options = RefineOptions(llm, decoder, transfer, prompt_format, sure, threads, device)
    found, failures = tasks(paths, output), list[SatError]()

    def check(task: Task) -> Task:
        task.read(overwrite)
        return task

    def refine(task: Task) -> Path:
        if len(found) > 1:
            progress.notice(f"{task.source}:")
        document = task.read(overwrite)
        task.write(refiner(document), document)
        return task.target

    if sound := list(each(found, check, failures)):  # Faults show before a model is fetched.
        check_writable(output)
        refiner = Refiner(options, show_moves=True)
        for target in each(sound, refine, failures):
            print(target)
    conclude(failures, len(found))
