"""A report as tables for people."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.cells import cell_len
from rich.table import Table
from rich.text import Text

from sat.layout.passages import one_line
from sat.scoring.mistakes import AlignedWord, Mistake
from sat.scoring.results import Results
from sat.scoring.scores import SPEAKERS, Scores

WORST_SHOWN = 5

_NAMES = {
    "wer": "WER",
    "wder": "WDER",
    "short_turn_wder": "short-turn WDER",
    "cpwer": "cpWER",
    "oracle_cpwer": "oracle cpWER",
    "tcpwer": "tcpWER",
    "jer": "JER",
    SPEAKERS: "speaker count MAE",
}


def tables(report: Results) -> Iterator[Table]:
    yield _summary(report)
    if report.der:
        yield _der(report)
    if len(report.recordings) > 1:
        yield _worst(report)
    if report.baseline:
        yield _comparison(report, report.baseline)


def alignment(words: Sequence[AlignedWord], width: int) -> Iterator[Text]:
    """Each reference turn in rows of three lines: reference, hypothesis, and what is wrong."""
    speaker, row, used = None, list[AlignedWord](), 0
    for word in words:
        cells = max(cell_len(word.reference or "*"), cell_len(word.hypothesis or "*"), 2) + 1
        changes = word.reference_speaker not in (None, speaker)
        if row and (used + cells > width - len("ref ") or (changes and speaker)):
            yield from _aligned_row(row)
            row, used = [], 0
        if changes:
            speaker = word.reference_speaker
            yield Text(one_line(f"{speaker}:"), style="bold")
        row.append(word)
        used += cells
    yield from _aligned_row(row) if row else ()


def _aligned_row(words: Sequence[AlignedWord]) -> Iterator[Text]:
    lines = Text.assemble(("ref ", "dim")), Text.assemble(("hyp ", "dim")), Text("    ")
    for ref, hyp, _, _, wrong_speaker in words:
        mark = (
            "" if ref == hyp else "S" if ref and hyp else "D" if ref else "I"
        ) + "@" * wrong_speaker
        texts = one_line(ref or "*"), one_line(hyp or "*"), mark
        cells = max(map(cell_len, texts)) + 1
        for line, text in zip(lines, texts, strict=True):
            line.append(text + " " * (cells - cell_len(text)), "red" if mark else None)
    for line in lines:
        line.rstrip()
        yield line


def mistakes(found: Sequence[Mistake]) -> Table:
    table = _table("The commonest errors", "", "reference", "hypothesis", "times")
    table.caption = "S substituted, D deleted, I inserted, @ wrong speaker"
    for kind, ref, hyp, times in found:
        words = (Text(one_line(word or "")) for word in (ref, hyp))
        table.add_row("wrong speaker" if kind == "speaker" else kind, *words, f"{times:,}")
    return table


def _summary(report: Results) -> Table:
    count = len(report.recordings)
    title = f"{count} recording{'s' * (count != 1)}, rates in %"
    spread = ["95% interval", "least", "median", "most"] if count > 1 else []
    table = _table(title, "", "pooled", *spread)
    for metric in report.metrics:
        cells = [_name(metric), _figure(metric, report.rate(metric))]
        if spread:
            cells.append(_range(metric, report.interval(metric)))
            cells += [_figure(metric, rate) for rate in report.spread(metric) or [None] * 3]
        table.add_row(*cells)
        if metric == "wer":
            for part in ("substitutions", "deletions", "insertions"):
                table.add_row(f"  {part}", _share(report, metric, part), style="dim")
    if "wer" in report.metrics:
        words = report.counts("wer").total
        table.caption = f"{words:,} reference words; normaliser: {report.normaliser}"
    return table


def _der(report: Results) -> Table:
    rules = report.conventions
    table = _table("DER in %", "", *rules)
    table.add_row("DER", *(_figure(name, report.rate(name)) for name in rules))
    for part in ("missed", "false_alarm", "confusion"):
        shares = (_share(report, name, part) for name in rules)
        table.add_row(f"  {part.replace('_', ' ')}", *shares, style="dim")
    table.add_row("collar (s a side)", *(f"{rule.collar:g}" for rule in rules.values()))
    table.add_row("overlap", *("skipped" if r.skip_overlap else "scored" for r in rules.values()))
    table.add_row("speaker time (s)", *(f"{report.counts(name).total:,.1f}" for name in rules))
    return table


def _worst(report: Results) -> Table:
    shown = [metric for metric in ("wer", "wder", "cpwer", "full") if metric in report.metrics]
    title = f"Worst recordings by {_name(shown[-1])}"
    table = _table(title, "", *map(_name, shown), "speakers")
    for name in report.worst(shown[-1])[:WORST_SHOWN]:
        scores = report.recordings[name]
        count = scores.get(SPEAKERS)
        found = "{hypothesis} of {reference}".format_map(vars(count)) if count else "-"
        table.add_row(Text(name), *(_own_figure(scores, metric) for metric in shown), found)
    return table


def _comparison(report: Results, baseline: Results) -> Table:
    columns = "system", "baseline", "difference", "95% interval", "p"
    table = _table("Against the baseline", "", *columns)
    for metric, result in report.comparison().items():
        rates = report.rate(metric), baseline.rate(metric), result.difference
        p_value = "-" if result.p_value is None else f"{result.p_value:.4f}"
        figures = (_figure(metric, rate) for rate in rates)
        table.add_row(_name(metric), *figures, _range(metric, result.interval), p_value)
    return table


def _table(title: str, first: str, *others: str) -> Table:
    table = Table(title=title, box=box.SIMPLE_HEAD, min_width=52, collapse_padding=True)
    table.title_justify = table.caption_justify = "left"
    table.add_column(first, overflow="fold")
    for header in others:
        table.add_column(header, justify="right", no_wrap=True)
    return table


def _name(metric: str) -> str:
    return _NAMES.get(metric, f"DER {metric}")


def _figure(metric: str, rate: float | None) -> str:
    return "-" if rate is None else f"{rate if metric == SPEAKERS else 100 * rate:.2f}"


def _own_figure(scores: Scores, metric: str) -> str:
    counts = scores.get(metric)
    return _figure(metric, counts.rate if counts and counts.total else None)


def _range(metric: str, interval: tuple[float, float] | None) -> str:
    return " to ".join(_figure(metric, end) for end in interval) if interval else "-"


def _share(report: Results, metric: str, part: str) -> str:
    counts = report.counts(metric)
    return _figure(metric, getattr(counts, part) / counts.total if counts.total else None)
