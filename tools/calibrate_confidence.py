"""Check both confidences and the review page's marks against references, and refit the weights.

    sat transcribe ../shared/data/{calls,meetings,overlap} -f json -o out
    python tools/calibrate_confidence.py out ../shared/data --plot docs/confidence.png

The weights that it prints are fitted without the recordings that it scores and plots. The
transcripts must all be by one recogniser.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import typer
from matplotlib.figure import Figure
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit
from scipy.stats import beta

from kaldi_stage.types import Floats
from metrics.alignment import GAP, align
from metrics.normalise import tokenise
from metrics.words import Labelled, misattributed
from sat.editor.doubts import bars
from sat.formats.native import load
from sat.formats.stm import read_stm
from sat.layout.order import reading_order
from sat.layout.readable import omitted
from sat.pipeline.enrolment import solo_spans
from sat.speakers import confidence as speaker_model
from sat.transcript import Transcript, Word
from sat.words import confidence as word_model

HELD_OUT = ("GAS", "MSK", "EN2002", "ES2004", "IS1009")  # half the calls; AMI's test meetings
BINS = (0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
FIELDS = ("speaker_confidence", "confidence")


@dataclass(frozen=True)
class Judged:
    """One confidence of one word that clean text shows."""

    chance: float
    feature: float  # the other input of its regression
    right: bool | None  # None where the reference can't tell
    marked: bool


def judged(transcript: Transcript, reference: Path) -> dict[str, list[Judged]]:
    order = reading_order(transcript.words)
    gone, limits = omitted(transcript.words, transcript.language, order), bars(transcript)
    words = [transcript.words[index] for index in order]
    attributed, heard = verdicts(words, reference)
    alone = {s: np.diff(solo_spans(transcript, s, np.inf)).sum() for s in transcript.speakers}
    talk = np.log(np.clip([alone[word.speaker] for word in words], *speaker_model.SECONDS))
    inputs = (talk, attributed), (word_model.features(words)[:, 2], heard)
    return {
        field: [
            Judged(
                chance := getattr(word, field), feature[at], right.get(at), chance < limits[field]
            )
            for at, word in enumerate(words)
            if order[at] not in gone
        ]
        for field, (feature, right) in zip(FIELDS, inputs, strict=True)
    }


def verdicts(words: Sequence[Word], reference: Path) -> tuple[dict[int, bool], dict[int, bool]]:
    """By each word's position: whether its speaker is right, and whether its text is."""
    (segments,) = read_stm(reference).values()
    ref = tokenise([spelled(s.text) for s in segments], [s.speaker for s in segments], "whisper")
    hyp = tokenise([spelled(word.text) for word in words], range(len(words)), "whisper")
    aligned = [(i, j) for i, j in align(ref.words, hyp.words).tolist() if j != GAP]
    pairs = [(i, j) for i, j in aligned if i != GAP]
    speakers = Labelled(hyp.words, [words[at].speaker for at in hyp.speakers])
    wrong = zip(pairs, misattributed(ref, speakers, pairs), strict=True)
    misheard = {hyp.speakers[j] for i, j in aligned if i == GAP or ref.words[i] != hyp.words[j]}
    return (
        {hyp.speakers[j]: not is_wrong for (_, j), is_wrong in wrong},
        {at: at not in misheard for at in hyp.speakers},
    )


def spelled(text: str) -> str:
    """Two spellings that the normaliser keeps apart, and that would be most of a call's errors."""
    return re.sub(r"(?i)\balright\b", "all right", re.sub(r"(?i)\bokay\b", "ok", text))


def scored(words: Iterable[Judged]) -> Floats:
    """[words, 3]: the confidence, the other feature, and 1 if the word is right."""
    return np.array([(w.chance, w.feature, w.right) for w in words if w.right is not None], float)


def refit(rows: Floats, weights: Sequence[float]) -> Floats:
    """A logistic regression on the present confidence, folded into the present weights."""
    chances, feature, right = rows.T
    x = np.c_[np.ones(len(rows)), logit(chances.clip(1e-3, 1 - 1e-3)), feature]

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = x @ weights
        return -log_expit((2 * right - 1) * odds).sum(), (expit(odds) - right) @ x

    shift, gain, slope = minimize(loss, [0, 1, 0], jac=True).x
    return gain * np.array(weights) + [shift, 0, slope]


def describe(words: Sequence[Judged]) -> str:
    wrong = [word.marked for word in words if word.right is False]
    return (
        f"{len(words)} words, {len(wrong)} wrong ({(1 - scored(words)[:, 0]).sum():.0f} expected); "
        f"{np.mean([word.marked for word in words]):.1%} are marked, with {sum(wrong)} of the wrong"
    )


def draw(held: dict[str, list[Judged]], path: Path) -> None:
    figure = Figure(figsize=(8.4, 4), layout="constrained")
    figure.suptitle("Recordings left out of the fit")
    for axes, (field, words) in zip(figure.subplots(1, 2), held.items(), strict=True):
        rows = scored(words)
        bins = np.digitize(rows[:, 0], BINS)
        axes.plot([0.2, 0.999], [0.2, 0.999], color="#777777", linestyle=":")
        for own in (rows[bins == index] for index in np.unique(bins)):
            claimed, right, count = own[:, 0].mean(), own[:, 2].sum(), len(own)
            low, mid, high = beta.ppf([0.025, 0.5, 0.975], right + 0.5, count - right + 0.5)
            axes.errorbar(claimed, mid, [[mid - low], [high - mid]], fmt="o", color="#0072b2")
            place = {"xytext": (-6, 4), "ha": "right", "textcoords": "offset points"}
            axes.annotate(f"{count:,}", (claimed, mid), **place)
        axes.set(xscale="logit", yscale="logit")
        ticks = [0.3, 0.5, 0.7, 0.9, 0.97, 0.99, 0.997]
        for axis, label in ((axes.xaxis, field), (axes.yaxis, "Share that is right")):
            axis.set_ticks(ticks, [str(tick) for tick in ticks])
            axis.set_ticks([], minor=True)
            axis.set_label_text(label)
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)


def main(transcripts: Path, references: Path, plot: Path | None = None) -> None:
    stms = {path.stem: path for path in references.rglob("*.stm")}
    loaded = {stms[p.stem]: load(p) for p in sorted(transcripts.rglob("*.json")) if p.stem in stms}
    results = {stm: judged(own, stm) for stm, own in loaded.items() if own.words}
    held = [stm for stm in results if stm.stem.startswith(HELD_OUT)]
    family = "parakeet" if "parakeet" in loaded[held[0]].run.models else "whisper"

    def pooled(field: str, stms: Iterable[Path]) -> list[Judged]:
        return [word for stm in stms for word in results[stm][field]]

    present = speaker_model.WEIGHTS, word_model.WEIGHTS[family]
    for field, weights in zip(FIELDS, present, strict=True):
        for folder in sorted({stm.parent for stm in held}):
            words = pooled(field, (stm for stm in held if stm.parent == folder))
            print(f"{field}, {folder.name}: {describe(words)}")
        fitted = refit(scored(pooled(field, results.keys() - held)), weights)
        print(f"{field}: weights {fitted.round(2)}, and now {weights}")
    if plot:
        draw({field: pooled(field, held) for field in FIELDS}, plot)


if __name__ == "__main__":
    typer.run(main)
