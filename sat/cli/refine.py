"""`sat refine`."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from sat.errors import SatError


def command(
    file: Annotated[
        Path,
        typer.Argument(help="A transcript's JSON, DiarizationLM's JSON or <speaker:1> text."),
    ],
    output: Annotated[Path, Option("--output", "-o", help="The folder to write to.")],
    llm: Annotated[
        str | None,
        Option(
            help="A GGUF, a safetensors folder or a hub repo.",
            show_default="DiarizationLM-Gemma-4-E4B-v1, a download of 5.3 GB",
        ),
    ] = None,
    decoder: Annotated[
        str, Option(help="forced: ask only where tags go. free: generate every token.")
    ] = "forced",
    transfer: Annotated[
        str, Option(help="gated: change at most 5 words in a row. plain: any number.")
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
    """Mend speaker labels with a language model. The words and their times stay as they are."""
    from sat.files import check_writable, write_atomic
    from sat.refining.refiner import RefineOptions, Refiner, read_document

    options = RefineOptions(llm, decoder, transfer, prompt_format, sure, threads, device)
    document, target = read_document(file), output / file.name
    if target.exists() and target.samefile(file):
        raise SatError(f"{target}: is the input: choose another folder")
    if target.exists() and not overwrite:
        raise SatError(f"{target}: already exists: pass --overwrite, or choose another folder")
    check_writable(output)
    refined = Refiner(options)(document)
    if isinstance(refined, dict):
        refined = json.dumps(refined, ensure_ascii=False, indent=2) + "\n"
    if isinstance(refined, str):
        content = refined.encode(errors="backslashreplace")
    else:
        content = refined.render("json")
    write_atomic(target, content, sources=[file], backup=True)
    print(target)
