"""The metrics beside meeteval, diarizationlm and pyannote.metrics; one very long transcript."""

import json
import sys
from collections.abc import Iterator
from dataclasses import astuple
from itertools import cycle, islice

from benchmarks.bench import SAT, Bench, Cost
from benchmarks.results import Result, Results, cell, table
from metrics.normalise import tokenise
from sat.files import write_atomic
from sat.formats.diarizationlm import read_utterances
from sat.formats.rttm import read_rttm
from sat.formats.uem import read_uem

PEERS = {"cpwer": "meeteval", "words": "diarizationlm", "der": "pyannote"}
TITLES = {"cpwer": "cpWER", "words": "All word metrics", "der": "DER"}
LONG_WORDS = 100_000


def measure(bench: Bench) -> Iterator[Result]:
    folder = bench.outputs("scoring")
    for case in bench.chosen("cases", PEERS):
        inputs = _turns(bench) if case == "der" else _texts(bench, normalised=case == "cpwer")
        names = bench.chosen("files", inputs)
        write_atomic(folder / "input.json", json.dumps([inputs[name] for name in names]))
        for system in bench.chosen("systems", ["sat", PEERS[case]]) if names else ():
            python, *script = bench.peer("scorers", "run_scorer.py", scorer=f"{system}_{case}")
            files = "--output", folder / "output.json", folder / "input.json"
            cost = bench.time([sys.executable if system == "sat" else python, *script, *files])
            scores = json.loads((folder / "output.json").read_bytes())
            yield Result(
                system, case, names, 0, cost["wall"], cost["cpu"], cost["megabytes"], scores
            )
    if bench.chosen("cases", ["long"]) and bench.chosen("systems", ["sat"]):
        cost = _long(bench)
        yield Result("sat", "long", [], 0, cost["wall"], cost["cpu"], cost["megabytes"])


def _texts(bench: Bench, normalised: bool) -> dict[str, list]:
    found = {}
    for call in read_utterances(bench.shared / "golden" / "words" / "earnings21.json"):
        sides = [call.labelled(f"{side}_text", f"{side}_spk") for side in ("ref", "hyp")]
        found[call.id] = [astuple(tokenise(*side)) if normalised else side for side in sides]
    return found


def _turns(bench: Bench) -> dict[str, list]:
    folder = bench.shared / "golden" / "der"
    sides = read_rttm(folder / "ref.rttm"), read_rttm(folder / "hyp_mixed.rttm")
    return {
        name: [*([astuple(turn) for turn in side[name]] for side in sides), regions]
        for name, regions in read_uem(folder / "full.uem").items()
    }


def _long(bench: Bench) -> Cost:
    """The whole command on the calls joined end to end, and begun again, as one transcript."""
    calls, joined = _texts(bench, normalised=False).values(), {}
    for s, side in enumerate(("ref", "hyp")):
        for f, field in enumerate(("text", "spk")):
            items = cycle(item for call in calls for item in call[s][f])
            joined[f"{side}_{field}"] = " ".join(islice(items, LONG_WORDS))
    path = bench.outputs("scoring") / "long.json"
    write_atomic(path, json.dumps({"utterances": [joined]}))
    return bench.time([SAT, "evaluate", path, "--json"])


def speed_ups(results: Results) -> Iterator[tuple[str, Result, Result, float]]:
    for case, peer in PEERS.items():
        ours, theirs = results.get(("sat", case)), results.get((peer, case))
        if ours and theirs and ours.files == theirs.files:
            yield TITLES[case], ours, theirs, theirs.scores["seconds"] / ours.scores["seconds"]


def report(results: Results) -> str:
    header = "Metric", "Recordings", "Peer", "Peer, CPU s", "sat, CPU s", "Speed-up", "Same errors"
    rows = [
        (
            *(title, str(len(ours.files)), theirs.system),
            *(cell(each.scores["seconds"], "{:.2f}") for each in (theirs, ours)),
            cell(ratio, "{:.0f}×"),
            "yes" if abs(ours.scores["errors"] - theirs.scores["errors"]) < 0.01 else "NO",
        )
        for title, ours, theirs, ratio in speed_ups(results)
    ]
    text = table(header, rows)
    if long := results.get(("sat", "long")):
        text += (
            f"\n\n`sat evaluate` on one transcript of {LONG_WORDS:,} words takes"
            f" {long.cpu:.1f} CPU seconds and {long.megabytes:.0f} MB."
        )
    return text
