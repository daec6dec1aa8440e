"""`sat train refiner`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option


def command(
    output: Annotated[Path, Option("--output", "-o", help="The run's folder.")],
    data: Annotated[
        list[Path] | None,
        typer.Argument(help="DiarizationLM's utterances JSON, with ref_text and ref_spk."),
    ] = None,
    step: Annotated[str | None, Option(help="Run only this: pairs, lora, merge or export.")] = None,
    base: Annotated[
        str | None,
        Option(help="A safetensors folder or hub repo.", show_default="SmolLM2-135M-Instruct"),
    ] = None,
    flavour: Annotated[str, Option(help="Pairs to make: hyp2ora, deg2ref or both.")] = "both",
    oracle: Annotated[
        str, Option(help="local: among three speakers or more, mend only short errors. Or full.")
    ] = "local",
    prompt_format: Annotated[str, Option(help="llama, gemma or a template with {body}.")] = "llama",
    characters: Annotated[int, Option(help="The longest prompt.")] = 240,
    steps: Annotated[int | None, Option(help="Optimiser steps.", show_default="one pass")] = None,
    batch: Annotated[int, Option(help="Pairs in a step.")] = 4,
    rate: Annotated[float, Option(help="The peak learning rate.")] = 7e-4,
    rank: Annotated[int, Option(help="The rank of the adapters.")] = 16,
    quantise: Annotated[str, Option(help="The GGUF's weights: f16, q8_0, q5_0 or q4_0.")] = "q8_0",
    seed: Annotated[int, Option(help="Seeds the errors, the adapters and the batches.")] = 0,
    threads: Annotated[int | None, Option(help="CPU threads.", show_default="all")] = None,
    device: Annotated[str, Option(help="cpu, cuda or auto.")] = "cpu",
) -> None:
    """Fine-tune a language model to mend speaker labels. Run it again to resume."""
    options: dict[str, Any] = dict(locals(), data=data or [])
    from sat.training.refiner import train_refiner

    print(train_refiner(**options))
