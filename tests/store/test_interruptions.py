"""A change to many transcripts is whole or absent, and no accepted edit is lost."""

import errno
import json
import os
import random
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from itertools import count
from pathlib import Path

import pytest
from fixtures.server import SMALL, serving, until
from transcripts import spoken

import sat
from sat import SatError
from sat.store import tables
from sat.store.writer import editing

pytestmark = pytest.mark.usefixtures("here")
SWAP = {1: "2", 2: "1"}


@pytest.fixture
def study():
    for name in ("a", "wave/b", "wave/c"):
        spoken(("1", "Is it on?"), ("2", "It is.")).write(f"study/{name}.json")
    sat.export("study", "txt,csv")
    return Path("study")


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.stat().st_size)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def copies_at_each_step(study, monkeypatch, work):
    """What a kill would leave before each renaming or deletion."""
    copies = []

    def copying(real):
        def step(*arguments, **keywords):
            copies.append(shutil.copytree(study, Path(f"killed {len(copies)}")))
            return real(*arguments, **keywords)

        return step

    with monkeypatch.context() as patch:
        for name in ("replace", "unlink"):
            patch.setattr(os, name, copying(getattr(os, name)))
        work()
    return copies


def test_a_change_that_is_killed_at_any_step_is_whole_or_undone(study, monkeypatch, notices):
    before = contents(study)
    copies = copies_at_each_step(study, monkeypatch, lambda: sat.rename(study, SWAP))
    after, outcomes = contents(study), []
    for copy in copies:
        with editing([copy / "wave/c.json"]):
            outcomes.append([before, after].index(contents(copy)))
    assert outcomes == sorted(outcomes) and set(outcomes) == {0, 1}
    assert any("was interrupted, and is now undone" in notice for notice in notices)


@pytest.fixture
def half_done(study, monkeypatch):
    """A copy of the study, killed when only a.json had been swapped."""
    before = contents(study)
    copies = copies_at_each_step(study, monkeypatch, lambda: sat.rename(study, SWAP))
    return next(copy for copy in copies if (copy / "a.json").read_bytes() != before["a.json"])


def test_a_swap_that_was_killed_can_be_repeated(study, half_done):
    sat.rename(half_done, SWAP)
    assert contents(half_done) == contents(study)


def test_undoing_spares_what_was_edited_after_the_kill(half_done, notices):
    spoken(("Me", "By hand.")).write(half_done / "a.json")
    assert [row.speaker for row in sat.stats(half_done)] == ["Me", "1", "2", "1", "2"]
    assert "a.json: was edited after an interrupted change" in notices[0]


@pytest.mark.parametrize("room", [0, 4, 9, 12])
def test_a_full_disk_changes_nothing(study, monkeypatch, room):
    before, writes = contents(study), count()

    def fsync(_):
        if next(writes) >= room:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(SatError, match="No space left"):
        sat.rename(study, SWAP)
    assert contents(study) == before


@pytest.mark.parametrize("has_links", [True, False])
def test_a_program_that_takes_no_lock_keeps_its_edit(study, monkeypatch, has_links):
    def refuse(*_):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    if not has_links:
        monkeypatch.setattr(os, "link", refuse)
    before, files = contents(study), sorted(study.rglob("*.json"))
    with pytest.raises(SatError, match=r"c\.json: was changed meanwhile"), editing(files) as edit:
        for file in files:
            edit.save(file, edit.load(file).rename(SWAP))
        mine = spoken(("1", "Edited.")).write(files[-1]).read_bytes()
    assert contents(study) == before | {"wave/c.json": mine}


def test_one_edit_reads_no_other_transcript_for_the_table(study, monkeypatch):
    for name in ('=odd, "name"', "b"):
        spoken(("1", "One."), ("2", "Two.")).write(study / f"{name}.json")
    sat.export(study, "csv")
    with monkeypatch.context() as patch:
        patch.setattr(tables, "load", lambda path: pytest.fail(f"{path} was read"))
        sat.rename(study / "a.json", {1: "Host"})
    spoken(("3", "By hand.")).write(study / "b.json")
    with editing([study / "wave/b.json"]) as edit:
        edit.move(study / "wave/b.json", study / "wave/d.json")
    assert {path.name for path in study.glob("wave/[bd].*")} == {"d.json", "d.txt"}
    (fresh,) = sat.export(study, "csv", "fresh.csv")
    assert (study / "transcripts.csv").read_bytes() == fresh.read_bytes()


# Runs each line's command in a process of its own, which is killed at the given renaming.
COMMANDS = """
import json, os, signal, sys
from sat import rename, replace

for line in sys.stdin:
    verb, old, new, steps = json.loads(line)
    if not (child := os.fork()):
        def step(*paths, real=os.replace):
            global steps
            if (steps := steps - 1) == 0:
                os.kill(os.getpid(), signal.SIGKILL)
            real(*paths)
        os.replace = step
        globals()[verb](sys.argv[1], {old: new})
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""
ROUNDS, FILES = 8, ["a.json", "b.json", "wave/c.json", "wave/d.json"]


def run_commands(folder, verb, old, new, seed):
    """The exit code of each round. Every other one is killed, at a seeded step."""
    draw, codes = random.Random(seed), []
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", COMMANDS, folder], **pipes) as runner:
        for n in range(ROUNDS):
            steps = 0 if n % 2 else draw.randint(10, 26)
            print(
                json.dumps([verb, old + str(n), new + str(n), steps]), file=runner.stdin, flush=True
            )
            codes.append(int(runner.stdout.readline()))
    return codes


def save_until_killed(server, place, accepted):
    """Add words as a page would, and list those whose save was accepted."""
    path = f"{server.path_of(place)}/document"
    while True:
        try:
            current, word = server.ask("GET", path).json(), f" saved{len(accepted)}"
            current["document"]["words"].append({"text": word, "start": 900, "end": 900})
            based = {"If-Match": f'"{current["revision"]}"'}
            status = server.ask("PUT", path, json.dumps(current["document"]), based).status
        except (OSError, HTTPException):  # The server has been killed.
            return
        assert status in (200, 412)
        accepted += [word] * (status == 200)
        time.sleep(0.1)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_renames_replaces_and_saves_with_kills_lose_no_accepted_edit(here):
    folder = here / "library"
    for name in FILES:
        spoken(*((f"S{n}", f"Say old{n}.") for n in range(ROUNDS))).write(folder / name)
    sat.export(folder, "txt,csv")
    accepted = {FILES[0]: [], FILES[-1]: []}
    with ThreadPoolExecutor(4) as pool, serving(folder, *SMALL) as server:
        renames = pool.submit(run_commands, folder, "rename", "S", "R", seed=1)
        replaces = pool.submit(run_commands, folder, "replace", "old", "new", seed=2)
        savers = [pool.submit(save_until_killed, server, *each) for each in accepted.items()]
        try:
            codes = renames.result(), replaces.result()
            until(lambda: all(accepted.values()) or any(saver.done() for saver in savers))
        finally:
            server.kill()
        for saver in savers:
            saver.result()
    with serving(folder, *SMALL):  # It finishes what the last one left.
        pass
    assert all(set(own[1::2]) == {0} and -9 in own and set(own) == {0, -9} for own in codes)
    speakers = [f"{'S' if code else 'R'}{n}" for n, code in enumerate(codes[0])]
    said = [f" {'old' if code else 'new'}{n}." for n, code in enumerate(codes[1])]
    for name in FILES:
        transcript = sat.load(folder / name)
        assert list(transcript.speakers) == speakers
        assert {*said, *accepted.get(name, ())} <= {word.text for word in transcript.words}
        assert (folder / name).with_suffix(".txt").read_bytes() == transcript.render("txt")
    (fresh,) = sat.export(folder, "csv", "fresh.csv")
    assert (folder / "transcripts.csv").read_bytes() == fresh.read_bytes()
