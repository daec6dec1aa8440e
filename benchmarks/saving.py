"""How long `sat serve` takes to save an edit with 500 transcripts, and with 5.

    python -m benchmarks.saving

Each transcript is half an hour of made-up talk, and the folder has a `transcripts.csv`. Edits come
0.2 to 2 s apart, so some arrive while the exports and the table follow earlier ones.
"""

import json
import time
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, Request, build_opener

import sat
from benchmarks.home_page import SIZES, fetch, serving, talk
from benchmarks.results import table

EDITS = 30


def saves(url: str) -> list[float]:
    path = f"transcripts/{json.loads(fetch(url, 'library'))['transcripts'][0]['id']}/document"
    current, seconds = json.loads(fetch(url, path)), []
    document, revision = current["document"], current["revision"]
    for number in range(EDITS):
        document["words"][0]["text"] = f" edit{number}"
        address, body = url.replace("/?", f"/{path}?"), json.dumps(document).encode()
        request = Request(address, body, {"If-Match": revision}, method="PUT")
        start = time.perf_counter()
        with build_opener(ProxyHandler({})).open(request) as reply:
            revision = json.load(reply)["revision"]
        seconds.append(time.perf_counter() - start)
        time.sleep(0.2 + 1.8 * (number * 7 % EDITS) / EDITS)
    return seconds


def main() -> None:
    content, timings = talk().render("json"), []
    with TemporaryDirectory() as scratch:
        for size in SIZES:
            (folder := Path(scratch, str(size))).mkdir()
            for number in range(size):
                (folder / f"talk {number}.json").write_bytes(content)
            sat.export(folder, "csv")
            with serving(folder) as (url, _):
                timings.append(saves(url))
            assert f"edit{EDITS - 1}" in (folder / "transcripts.csv").read_text("utf-8")
    figures = {name: [*map(of, timings)] for name, of in [("Median", median), ("Mean", mean)]}
    rows = ([name, f"{a:.3f}", f"{b:.3f}", f"{b / a:.2f}"] for name, (a, b) in figures.items())
    print(table(["Seconds", *(f"{size} transcripts" for size in SIZES), "Ratio"], rows))


if __name__ == "__main__":
    main()
