"""Edits that the first release left in a browser. `edits-2.json` has what its page stored."""

import hashlib
import json
import os
from dataclasses import replace
from pathlib import Path

import pytest
from fixtures.review import export_page, opened, sat, shown
from fixtures.server import serving
from transcripts import spoken

from sat.formats.native import load

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect

RECORDS = json.loads(Path(__file__).with_name("edits-2.json").read_text())


def talk(last="hives."):
    lines = ("1", "How are the bees?"), ("2", f"Jon keeps two {last}"), ("1", "Good for Jon.")
    return replace(spoken(*lines), id="talk")


def plant(tab, key, record):
    tab.evaluate("([key, record]) => localStorage.setItem(key, record)", [key, json.dumps(record)])


def test_a_page_on_disk_keeps_its_edits_and_their_undoing(tab, tmp_path):
    opened(tab, talk(), tmp_path)
    page = RECORDS["disk"]["page"] | {"writing": tab.evaluate("document.lastModified")}
    key = f"sat-edits-2:{tab.evaluate('location.pathname')} talk"
    plant(tab, key, RECORDS["disk"] | {"page": page})
    for _ in range(2):
        tab.reload()
        expect(tab.locator("#edits")).to_have_text("3 edits not saved")
        assert shown(tab) == [
            ("Ann", "How are the wasps?"), ("Speaker 2", "Jon keeps twenty one hives. Good for"),
            ("Ann", "Jon."),
        ]  # fmt: skip
    fresh = tab.context.new_page()
    fresh.goto(tab.url)
    fresh.keyboard.press("Control+Shift+z")
    assert shown(fresh)[1][1].startswith("Jon has")
    for _ in range(5):
        fresh.keyboard.press("Control+z")
    assert shown(fresh) == [(f"Speaker {p.speaker}", p.text) for p in talk().paragraphs]


def test_a_page_that_is_moved_and_written_again_keeps_them_too(tab, tmp_path):
    opened(tab, talk(), tmp_path)
    plant(tab, "sat-edits-2:/where/it/was/talk.html talk", RECORDS["disk"])
    tab.reload()
    sat("rename", tmp_path / "talk.json", "2=Guest")
    export_page(tmp_path)
    tab.reload()
    tab.get_by_role("button", name="Apply").click()  # the one that was only downloaded
    assert shown(tab) == [
        ("Ann", "How are the wasps?"), ("Guest", "Jon keeps twenty one hives. Good for"),
        ("Ann", "Jon."),
    ]  # fmt: skip


def test_a_served_page_saves_them_and_still_holds_their_clash(tab, tmp_path):
    (folder := tmp_path / "library").mkdir()
    file = talk("nests.").rename({"2": "Guest"}).write(folder / "talk.json")
    released_key = hashlib.sha256(ascii((Path(os.path.realpath(file)), None)).encode()).hexdigest()
    with serving(folder) as server:
        tab.goto(server.address(server.path_of("talk.json")))
        plant(tab, f"sat-edits-2:{released_key} talk", RECORDS["served"])
        tab.reload()
        tab.get_by_role("button", name="Use mine").click()
        expect(tab.locator("#edits")).to_have_text("Saved")
    assert [(p.speaker, p.text) for p in load(file).paragraphs] == [
        ("1", "How are the wasps?"), ("Guest", "Jon keeps two boxes. Good for"), ("1", "Jon."),
    ]  # fmt: skip
