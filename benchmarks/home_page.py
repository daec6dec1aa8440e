"""How long the home page of `sat serve` takes to open with 500 transcripts, and with 5.

    python -m benchmarks.home_page

Each transcript is half an hour of made-up talk, with an SRT and an RTTM beside it. Both servers run
at once, and Chromium opens them in turn. A page is open when its rows have been painted.
"""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from playwright.sync_api import Browser, sync_playwright

from benchmarks.results import table
from sat.transcript import Transcript, Turn, Word

SIZES = (5, 500)
WORDS, STEP = 4500, 0.4  # half an hour
VISITS = 15
TIMER = """
window.opened = new Promise((resolve) => new MutationObserver(() => {
  if (!document.querySelector("#transcripts a")) return;
  requestAnimationFrame(() => setTimeout(() => resolve(performance.now() / 1000)));
}).observe(document, { childList: true, subtree: true }));
"""


def talk() -> Transcript:
    draw, words, turns = random.Random(0), list[Word](), list[Turn]()
    while len(words) < WORDS:
        speaker, first = str(len(turns) % 2 + 1), len(words)
        for at in range(first, first + draw.randint(3, 60)):
            text = f" word{draw.randrange(3000)}" + "." * (draw.random() < 0.1)
            sure = 0.5 if draw.random() < 0.01 else 0.99
            words.append(Word(text, at * STEP, (at + 1) * STEP, speaker, 0.9, sure))
        turns.append(Turn(words[first].start, words[-1].end, speaker))
    return Transcript(tuple(words), tuple(turns), "en")


@contextmanager
def serving(folder: Path) -> Iterator[tuple[str, float]]:
    """The server's address, and the seconds until it answered."""
    command = [sys.executable, "-m", "sat", "serve", str(folder), "--port", "0", "--no-browser"]
    env, start = os.environ | {"XDG_DATA_HOME": str(folder.parent)}, time.perf_counter()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=env) as process:
        try:
            assert process.stderr
            url = re.findall(r"http://\S+", process.stderr.readline())[0]
            fetch(url, "")
            yield url, time.perf_counter() - start
        finally:
            process.terminate()


def fetch(url: str, path: str, **query: str) -> bytes:
    address = url.replace("/?", f"/{path}?{urlencode(query)}&")
    with build_opener(ProxyHandler({})).open(address) as reply:
        return reply.read()


def visit(browser: Browser, url: str) -> float:
    with browser.new_context() as context:
        context.add_init_script(TIMER)
        page = context.new_page()
        page.goto(url)
        return float(page.evaluate("opened"))


def search(url: str) -> float:
    """Seconds to look through every transcript, for a word that none has."""
    start, after = time.perf_counter(), ""
    while after is not None:
        after = json.loads(fetch(url, "search", text="absent", after=after))["next"]
    return time.perf_counter() - start


def main() -> None:
    transcript = talk()
    contents = {format: transcript.render(format) for format in ("json", "srt", "rttm")}
    with TemporaryDirectory() as scratch, ExitStack() as stack, sync_playwright() as driver:
        servers = []
        for size in (1, *SIZES):
            (folder := Path(scratch, str(size))).mkdir()
            for number in range(size):
                for format, content in contents.items():
                    (folder / f"talk {number}.{format}").write_bytes(content)
            servers.append(stack.enter_context(serving(folder)))
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        (warm_up, *urls), (_, *starts) = zip(*servers, strict=True)
        visit(browser, warm_up)
        visits = [[visit(browser, url) for url in urls] for _ in range(VISITS)]
        figures = {
            "First visit": visits[0],
            f"Median of {VISITS} visits": [median(own) for own in zip(*visits, strict=True)],
            "Starting the server": starts,
            "Searching them all": [search(url) for url in urls],
        }
    rows = (
        [name, f"{few:.3f}", f"{many:.3f}", f"{many / few:.2f}"]
        for name, (few, many) in figures.items()
    )
    print(table(["Seconds", *(f"{size} transcripts" for size in SIZES), "Ratio"], rows))


if __name__ == "__main__":
    main()
