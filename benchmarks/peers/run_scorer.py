"""One scorer on one metric. Only the scoring is timed: not imports, nor reading the input.

Each function prepares a recording and returns the call that gives its errors.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import job

Score = Callable[[], float]


def sat_cpwer(ref: list, hyp: list) -> Score:
    from metrics.words import Labelled, cpwer

    return lambda: cpwer(Labelled(*ref), Labelled(*hyp)).errors


def meeteval_cpwer(ref: list, hyp: list) -> Score:
    from meeteval.wer import cp_word_error_rate

    def by_speaker(words: list[str], speakers: list[str]) -> dict[str, str]:
        said = list(zip(words, speakers, strict=True))
        return {name: " ".join(w for w, s in said if s == name) for name in sorted(set(speakers))}

    sides = by_speaker(*ref), by_speaker(*hyp)
    return lambda: cp_word_error_rate(*sides).errors


def sat_words(ref: list, hyp: list) -> Score:
    from sat.scoring.pairing import Pair
    from sat.scoring.scores import score

    return lambda: score(Pair(None, (ref, hyp), None, ("", "")), "diarizationlm", {})["wder"].errors


def diarizationlm_words(ref: list, hyp: list) -> Score:
    from diarizationlm.metrics import compute_utterance_metrics

    fields = [" ".join(field) for field in (hyp[0], ref[0], hyp[1], ref[1])]
    return lambda: compute_utterance_metrics(*fields).wder_sub


def sat_der(ref: list, hyp: list, uem: list) -> Score:
    from metrics.der import der

    return lambda: der(ref, hyp, uem).errors


def pyannote_der(ref: list, hyp: list, uem: list) -> Score:
    from pyannote.core import Annotation, Segment, Timeline
    from pyannote.metrics.diarization import DiarizationErrorRate

    def annotation(turns: list) -> Annotation:
        records = [(Segment(start, end), i, who) for i, (start, end, who) in enumerate(turns)]
        return Annotation.from_records(records).support()  # Or self-overlap would count twice.

    def errors() -> float:
        parts = DiarizationErrorRate()(*sides, uem=regions, detailed=True)
        return parts["missed detection"] + parts["false alarm"] + parts["confusion"]

    sides, regions = (annotation(ref), annotation(hyp)), Timeline([Segment(*span) for span in uem])
    return errors


prepare = globals()[job.SETTINGS["scorer"]]
calls = [prepare(*recording) for recording in json.loads(Path(sys.argv[4]).read_bytes())]
start = time.process_time()
errors = sum(call() for call in calls)
job.OUT.write_text(json.dumps({"seconds": time.process_time() - start, "errors": errors}))
