"""`sat evaluate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from sat.errors import SatError


def command(
    decoded: Annotated[
        Path | None,
        typer.Argument(help="DiarizationLM's JSON, which holds reference and hypothesis."),
    ] = None,
    ref: Annotated[
        Path | None, typer.Option(help="Reference: RTTM, STM, CTM, SRT, VTT, JSON, or a folder.")
    ] = None,
    hyp: Annotated[Path | None, typer.Option(help="Hypothesis, in the same formats.")] = None,
    uem: Annotated[
        Path | None,
        typer.Option(help="The regions that DER scores.", show_default="the reference's extent"),
    ] = None,
    hyp_field: Annotated[
        str, typer.Option(help="The labels to score in DiarizationLM's JSON.")
    ] = "hyp_spk",
    baseline: Annotated[
        Path | None, typer.Option(help="A second hypothesis, for a paired comparison.")
    ] = None,
    baseline_field: Annotated[
        str | None, typer.Option(help="A second field of labels, for a paired comparison.")
    ] = None,
    normaliser: Annotated[
        str, typer.Option("--normaliser", "--normalizer", help="diarizationlm, whisper or none.")
    ] = "diarizationlm",
    collar: Annotated[
        float | None, typer.Option(help="Add a 'custom' DER with this collar, in seconds a side.")
    ] = None,
    skip_overlap: Annotated[
        bool, typer.Option("--skip-overlap", help="Leave overlap out of the 'custom' DER.")
    ] = False,
    skip_fillers: Annotated[
        bool, typer.Option("--skip-fillers", help="Leave 'uh' and 'um' out of both sides.")
    ] = False,
    word_collar: Annotated[
        float, typer.Option(help="How many seconds off a word may be in tcpWER.")
    ] = 5.0,
    align: Annotated[
        bool, typer.Option("--align", help="Show the aligned words and the commonest errors.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not tables.")] = False,
    plot: Annotated[
        Path | None, typer.Option(help="Draw the timelines to this .png, .svg or .pdf file.")
    ] = None,
) -> None:
    """Score transcripts and turns: WER, WDER, cpWER, tcpWER, DER, JER and speaker count."""
    from rich.console import Console
    from rich.text import Text

    from sat.scoring.evaluation import evaluate

    reference = decoded or ref
    if reference is None or [ref is None, hyp is None] != [decoded is not None] * 2:
        raise typer.BadParameter("give either one JSON file, or both --ref and --hyp")
    report = evaluate(
        reference,
        hyp,
        uem=uem,
        hyp_field=hyp_field,
        baseline=baseline,
        baseline_field=baseline_field,
        normaliser=normaliser.lower(),
        collar=collar,
        skip_overlap=skip_overlap,
        skip_fillers=skip_fillers,
        word_collar=word_collar,
    )
    # These need `metrics`, which `evaluate` has by now made sure of.
    from sat.scoring import tables
    from sat.scoring.mistakes import commonest

    if plot:
        report.plot(plot)
    if align and "wer" not in report.metrics:
        raise SatError("--align needs words on both sides")
    words = {name: report.alignment(name) for name in report.recordings} if align else {}
    mistakes = commonest((word for own in words.values() for word in own), 10)
    if as_json:
        aligned = {name: [word._asdict() for word in own] for name, own in words.items()}
        more = {"alignment": aligned, "mistakes": [each._asdict() for each in mistakes]}
        print(json.dumps(report.to_dict() | (more if align else {}), indent=2, allow_nan=False))
        return
    console = Console(markup=False, emoji=False, highlight=False)
    for name, own in words.items():
        console.rule(Text(name), align="left")
        console.print(*tables.alignment(own, console.width), sep="\n", soft_wrap=True)
    console.print(*([tables.mistakes(mistakes)] if align else []), report)
