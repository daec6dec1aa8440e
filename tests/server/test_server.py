"""`sat serve`, run as users run it, with the real models."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

import docx
import pytest
from refiner_models import RIGHT, WRONG, trained_run

from sat import progress
from sat.server.jobs import Job, Jobs

pytest.importorskip("starlette", reason="needs the serve extra")
pytest.importorskip("uvicorn", reason="needs the serve extra")

COMMAND = [sys.executable, "-m", "sat", "serve", "--no-browser", "--threads", "1"]
PATIENCE = 600_000  # milliseconds, which leaves time to fetch the models


@dataclass
class Server:
    port: int
    scratch: Path

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/"

    def ask(self, method, path, body=None, **headers):
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def uploads(self):
        return list(self.scratch.glob("sat-serve-*/*/*"))


@contextmanager
def serving(scratch, *options):
    command = [*COMMAND, "--port", "0", *map(str, options)]
    env = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=env) as process:
        try:
            line = process.stderr.readline()
            port = re.search(r"127\.0\.0\.1:(\d+)", line)
            assert port, line + process.stderr.read()
            server = Server(int(port[1]), scratch)
            assert server.ask("GET", "/")[0] == 200
            yield server
        finally:
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert not list(scratch.glob("sat-serve-*"))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    options = ("--model", "tiny", "--embedder", "builtin", "--max-upload", "1")
    with serving(tmp_path_factory.mktemp("server"), *options) as running:
        yield running


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    return expect


def test_a_recording_is_uploaded_reviewed_and_downloaded(tab, expect, server, example, tmp_path):
    tab.goto(server.url)
    tab.get_by_label("Speakers").fill("2")
    tab.get_by_label("Language").fill("en")
    tab.locator("#files").set_input_files(example)
    expect(tab.locator(".job")).to_contain_text(re.compile("Working|Finding|words", re.I))
    tab.reload()
    expect(tab.locator(".job a, .problem")).to_have_text("Review and download", timeout=PATIENCE)
    assert not server.uploads()
    tab.get_by_role("link", name="Review and download").click()
    tab.get_by_label("Name of Speaker 1").fill("Host")
    tab.get_by_role("button", name="Play").click()
    expect(tab.locator("#now")).not_to_have_text("0:00")
    tab.get_by_role("button", name="Pause").click()
    for format in ("docx", "html"):
        with tab.expect_download() as download:
            tab.get_by_label("Download").select_option(format)
        download.value.save_as(tmp_path / download.value.suggested_filename)
    paragraphs = docx.Document(tmp_path / "conversation.docx").paragraphs
    assert "Host: Welcome back" in paragraphs[1].text and "Speaker 2: " in paragraphs[2].text
    tab.goto((tmp_path / "conversation.html").as_uri())
    expect(tab.get_by_label("Name of Host")).to_be_visible()
    tab.get_by_role("button", name="Play").click()
    expect(tab.locator("#now")).not_to_have_text("0:00")


def test_pasted_text_is_refined(tab, expect, tmp_path):
    with serving(tmp_path, "--llm", trained_run() / "refiner.gguf") as server:
        tab.goto(server.url)
        tab.get_by_role("link", name="Refine text").click()
        tab.get_by_label("Tagged text").fill(WRONG)
        tab.get_by_role("button", name="Refine").click()
        expect(tab.locator("#turns mark").first).to_be_visible(timeout=PATIENCE)
        with tab.expect_download() as download:
            tab.get_by_role("button", name="Download").click()
        assert download.value.path().read_text() == RIGHT


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "example.test"}, 403),
        ({"Host": "localhost.example.test"}, 403),
        ({"Origin": "http://example.test"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
    ],
)
def test_only_its_own_host_and_origin_are_answered(server, headers, status):
    assert server.ask("GET", "/", **headers)[0] == status
    assert (server.ask("POST", "/refinements", b"", **headers)[0] == 403) == (status == 403)


def test_an_upload_over_the_limit_is_refused_whatever_length_it_declares(server):
    declared = server.ask("POST", "/transcriptions", **{"Content-Length": "1000001"})
    assert declared == (413, "The limit is 1 MB.")
    endless = b"F4241\r\n" + bytes(1_000_001) + b"\r\n"
    assert (
        server.ask("POST", "/transcriptions", endless, **{"Transfer-Encoding": "chunked"})
        == declared
    )
    assert not server.uploads()


def test_a_file_that_is_not_audio_fails_under_its_own_name(server):
    id = json.loads(server.ask("POST", "/transcriptions?name=../../notes.mp3", b"text")[1])["id"]
    while (job := json.loads(server.ask("GET", f"/jobs/{id}/status")[1]))["state"] != "failed":
        assert job["state"] != "done"
        time.sleep(0.1)
    assert job["error"].startswith("notes.mp3: ")
    assert not list(server.scratch.rglob("notes.mp3"))
    assert server.ask("DELETE", f"/jobs/{id}")[0] == 204
    assert server.ask("GET", f"/jobs/{id}")[0] == 404


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("/transcriptions?speakers=two", b"", "whole number"),
        ("/refinements", b"no tags here", "no tag"),
        ("/refinements", b"\xff", "not UTF-8"),
    ],
)
def test_a_faulty_request_is_told_why(server, path, body, cause):
    status, text = server.ask("POST", path, body)
    assert status == 400 and cause in text


def test_a_port_in_use_gives_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        result = subprocess.run([*COMMAND, "--port", port], capture_output=True, text=True)
    assert result.returncode == 1
    assert re.fullmatch(f"sat: port {port}: .*in use; choose another with --port\n", result.stderr)


def test_a_removed_job_stops_and_the_next_one_runs():
    started, finished, jobs = threading.Event(), threading.Event(), Jobs()

    def endless(job):
        with progress.task("counting") as advance:
            started.set()
            while True:
                advance(1)

    jobs.add(first := Job("first", endless))
    jobs.add(Job("second", lambda job: finished.set()))
    assert started.wait(60)
    assert first.status()["tasks"][0]["label"] == "counting"
    jobs.remove(first)
    assert finished.wait(60)
    assert first.state == "failed"
