"""`sat evaluate`."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    decoded: Annotated[
        Path | None,
        typer.Argument(help="DiarizationLM's JSON, which holds reference and hypothesis."),
    ] = None,
    ref: Annotated[
        Path | None, typer.Option(help="Reference: RTTM, STM, SegLST, sat's JSON, or a folder.")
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
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not tables.")] = False,
    plot: Annotated[
        Path | None, typer.Option(help="Draw the timelines to this .png, .svg or .pdf file.")
    ] = None,
) -> None:
    """Score transcripts and turns: WER, WDER, cpWER, DER and speaker count."""
    from rich.console import Console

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
    )
    if plot:
        report.plot(plot)
    if as_json:
        print(report.to_json())
    else:
        Console().print(report)
