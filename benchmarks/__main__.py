"""Measure the chosen sections, print their tables as Markdown, and draw the plot.

Every result is saved as it comes and replaces the last for its system and case. Needs Linux and uv.
"""

import argparse
import logging
import sys
from pathlib import Path
from subprocess import CalledProcessError

from platformdirs import user_cache_path

from benchmarks import plot, results
from benchmarks.bench import CAMPPLUS, HERE, Bench, Failed
from benchmarks.sections import (
    accuracy,
    diarization,
    growth,
    scoring,
    startup,
    steps,
    threads,
    transcription,
    words,
)
from sat import SatError

# Transcription comes before diarization, which labels its words.
MODULES = scoring, startup, accuracy, words, steps, transcription, diarization, threads, growth
SECTIONS = {module.__name__.rpartition(".")[2]: module for module in MODULES}
FILTERS = {
    "files": "recordings by stem, such as 'CAR*'",
    "systems": "such as 'sat*' or senko",
    "cases": "data sets, Whisper sizes and so on, such as meetings or base",
}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)} (default: all)")
    for kind, meaning in FILTERS.items():
        add(f"--{kind}", nargs="+", default=[], metavar="GLOB", help=f"only these: {meaning}")
    add("--threads", type=int, default=2, help="cores and threads for every system (default: 2)")
    add("--clip", type=float, metavar="SECONDS", help="a trial on the start of each recording")
    add("--report", action="store_true", help="measure nothing; show the saved results")
    add("--plot", type=Path, metavar="FILE", help="default: beside the results")
    add("--shared", type=Path, default=HERE.parents[1] / "shared", help="default: ../shared")
    add("--cache", type=Path, default=user_cache_path("sat-dev") / "benchmarks")
    add("--campplus", type=Path, default=CAMPPLUS, help="from tools/make_campplus.py")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - SECTIONS.keys():
        parser.error(f"no such section: {', '.join(sorted(unknown))}")
    return arguments


def measure(name: str, bench: Bench, store: Path) -> bool:
    try:
        for result in SECTIONS[name].measure(bench):
            results.save(store, result)
            print(f"{name}: {result.system}, {result.case}: {result.wall:.1f} s", file=sys.stderr)
    except (Failed, SatError, OSError, CalledProcessError) as error:
        print(f"{name} stopped: {error}", file=sys.stderr)
        return False
    return True


def main() -> int:
    args = parse()
    logging.basicConfig(format="%(message)s")
    patterns = {kind: getattr(args, kind) for kind in FILTERS}
    bench = Bench(args.shared, args.cache, args.campplus, args.threads, patterns, args.clip)
    stores = {name: bench.work / f"results-{args.threads}" / f"{name}.json" for name in SECTIONS}
    if args.clip:
        print(f"A trial on {args.clip:g} s of each recording: its figures mean nothing.\n")
    complete = True
    for name in args.sections or SECTIONS:
        complete &= args.report or measure(name, bench, stores[name])
        if saved := results.load(stores[name]):
            print(f"## {name.capitalize()}\n\n{SECTIONS[name].report(saved)}\n", flush=True)
    picture = args.plot or stores["scoring"].with_name("benchmarks.png")
    picture.parent.mkdir(parents=True, exist_ok=True)
    plot.draw({name: results.load(store) for name, store in stores.items()}, picture)
    print(f"Results: {stores['scoring'].parent}\nPlot: {picture}", file=sys.stderr)
    return 0 if complete else 1


if __name__ == "__main__":
    sys.exit(main())
