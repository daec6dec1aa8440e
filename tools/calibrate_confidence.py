"""Check `speaker_confidence` against references, plot it, and refit its weights.

    sat transcribe ../shared/data/{calls,meetings,overlap} -f json -o out
    python tools/calibrate_confidence.py out ../shared/data --plot docs/confidence.png

The weights that it prints are fitted without the recordings that the plot shows.
"""

from pathlib import Path

import numpy as np
import typer
from matplotlib.figure import Figure
from scipy.optimize import minimize
from scipy.special import expit, log_expit
from scipy.stats import beta

from kaldi_stage.types import Floats
from metrics.alignment import GAP, align
from metrics.normalise import tokenise
from metrics.words import Labelled, misattributed
from sat.formats.native import load
from sat.formats.stm import read_stm
from sat.layout.order import in_reading_order
from sat.pipeline.enrolment import solo_spans
from sat.speakers.confidence import SECONDS, WEIGHTS

HELD_OUT = ("GAS", "MSK", "EN2002", "ES2004", "IS1009")  # half the calls; AMI's test meetings
SURE = 0.9
BINS = (0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)


def judged(path: Path, reference: Path) -> Floats:
    """[words, 3]: each scored word's confidence, its speaker's solo talk, and 1 if it is right."""
    transcript, (segments,) = load(path), read_stm(reference).values()
    words = in_reading_order(transcript.words)
    if not words:
        return np.zeros((0, 3))
    ref = tokenise([s.text for s in segments], [s.speaker for s in segments], "whisper")
    tokens = tokenise([word.text for word in words], range(len(words)), "whisper")
    owners = [words[index] for index in tokens.speakers]
    pairs = [pair for pair in align(ref.words, tokens.words).tolist() if GAP not in pair]
    wrong = misattributed(ref, Labelled(tokens.words, [word.speaker for word in owners]), pairs)
    alone = {s: np.diff(solo_spans(transcript, s, np.inf)).sum() for s in transcript.speakers}
    rows = [
        (owners[j].speaker_confidence, alone[owners[j].speaker], not is_wrong)
        for (_, j), is_wrong in zip(pairs, wrong, strict=True)
    ]
    return np.reshape(rows, (-1, 3))


def refit(rows: Floats) -> Floats:
    """A logistic regression on the present confidence, folded into the present weights."""
    chances, seconds, right = rows.T
    chances = chances.clip(1e-3, 1 - 1e-3)
    x = np.c_[np.ones(len(rows)), np.log(chances / (1 - chances)), np.log(seconds.clip(*SECONDS))]

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = x @ weights
        return -log_expit((2 * right - 1) * odds).sum(), (expit(odds) - right) @ x

    shift, gain, slope = minimize(loss, [0, 1, 0], jac=True).x
    return gain * np.array(WEIGHTS) + [shift, 0, slope]


def describe(rows: Floats) -> str:
    sure, wrong = rows[:, 0] >= SURE, rows[:, 2] == 0
    return (
        f"{len(rows)} words, {wrong.sum()} wrong ({(1 - rows[:, 0]).sum():.0f} expected); "
        f"{sure[wrong].mean():.0%} of those claim {SURE}; {1 - sure.mean():.1%} of all are under it"
    )


def draw(rows: Floats, path: Path) -> None:
    figure = Figure(figsize=(5.2, 4.6), layout="constrained")
    axes, bins = figure.subplots(), np.digitize(rows[:, 0], BINS)
    axes.plot([0.2, 0.999], [0.2, 0.999], color="#777777", linestyle=":")
    for own in (rows[bins == index] for index in np.unique(bins)):
        claimed, right, count = own[:, 0].mean(), own[:, 2].sum(), len(own)
        low, middle, high = beta.ppf([0.025, 0.5, 0.975], right + 0.5, count - right + 0.5)
        axes.errorbar(claimed, middle, [[middle - low], [high - middle]], fmt="o", color="#0072b2")
        axes.annotate(
            f"{count:,}", (claimed, middle), (-6, 4), ha="right", textcoords="offset points"
        )
    axes.set(xscale="logit", yscale="logit", title="Recordings left out of the fit")
    ticks = [0.3, 0.5, 0.7, 0.9, 0.97, 0.99, 0.997]
    for axis, label in ((axes.xaxis, "speaker_confidence"), (axes.yaxis, "Share that is right")):
        axis.set_ticks(ticks, [str(tick) for tick in ticks])
        axis.set_ticks([], minor=True)
        axis.set_label_text(label)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def main(transcripts: Path, references: Path, plot: Path | None = None) -> None:
    stms = {path.stem: path for path in references.rglob("*.stm")}
    paths = [path for path in sorted(transcripts.rglob("*.json")) if path.stem in stms]
    rows = {path.stem: judged(path, stms[path.stem]) for path in paths}
    held = np.concatenate([own for name, own in rows.items() if name.startswith(HELD_OUT)])
    rest = np.concatenate([own for name, own in rows.items() if not name.startswith(HELD_OUT)])
    real = [own for name, own in rows.items() if stms[name].parent.name != "overlap"]
    print("Left out of the fit:", describe(held))
    print("All but the simulations:", describe(np.concatenate(real)))
    print("Weights:", refit(rest).round(2), "and now", WEIGHTS)
    if plot:
        draw(held, plot)


if __name__ == "__main__":
    typer.run(main)
