"""Starting `sat serve`, and whom it answers."""

import re
import socket
import stat
import subprocess
import sys

import pytest
from fixtures.server import COMMAND, SMALL, serving, stalled_hub, stored, until

from sat import Options, SatError
from sat.server.settings import check_setup


@pytest.fixture(scope="module")
def server(tmp_path_factory, example):
    folder = tmp_path_factory.mktemp("server") / "library"
    stored(example, folder / "secret title.json")
    with serving(folder, *SMALL, "--max-upload", 1, env={"SAT_API_KEY": "key"}) as running:
        yield running


def refusal(*arguments):
    pytest.importorskip("starlette", reason="needs the serve extra")
    result = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True)
    assert result.returncode == 1 and result.stderr.count("\n") == 1, result.stderr
    return result.stderr


@pytest.mark.parametrize("token", ["", "wrong", "é", "key"])
def test_without_the_token_nothing_is_served(server, token):
    own = server.path_of("secret title.json")
    pages = ["/", "/library", "/search", "/bin", "/nowhere", own]
    requests = [("GET", path) for path in pages]
    requests += [("GET", f"{own}/{part}") for part in ("document", "sound", "exports/txt")]
    requests += [("DELETE", own), ("PUT", f"{own}/document"), ("POST", "/uploads")]
    for method, path in requests:
        bearer = {"Authorization": f"Bearer {token}".encode()}
        reply = server.ask(method, path, headers=bearer, token=token, ticket=token, text="welcome")
        assert reply.status == 403 and reply.text.startswith("Open the whole address")


def test_the_token_is_in_no_cookie_referrer_or_file(server):
    own = server.path_of("secret title.json")
    for path in ("/", own):
        headers = server.ask("GET", path).headers
        assert "set-cookie" not in headers and headers["referrer-policy"] == "strict-origin"
    assert server.token not in server.ask("GET", f"{own}/exports/html").text
    files = [path for path in server.folder.rglob("*") if path.is_file()]
    assert not any(server.token.encode() in path.read_bytes() for path in files)


def test_the_api_takes_its_own_key_and_refuses_in_openais_shape(server):
    for wrong in ({}, {"Authorization": f"Bearer {server.token}"}):
        reply = server.ask("GET", "/v1/nowhere", headers=wrong)
        assert (reply.status, reply.json()["error"]["code"]) == (401, "invalid_api_key")
    reply = server.ask("GET", "/v1/nowhere", headers={"Authorization": "Bearer key"}, token="")
    assert reply.status == 404 and reply.json()["error"]["message"]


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
    assert server.ask("GET", "/", headers=headers).status == status
    assert (server.ask("POST", "/refinements", b"", headers).status == 403) == (status == 403)


def test_the_key_opens_the_api_under_any_host_and_origin(server):
    foreign = {"Host": "host.example.test:8760", "Origin": "https://app.example.test"}
    for key, status in (("key", 200), ("wrong", 401)):
        reply = server.ask(
            "GET", "/v1/models", headers=foreign | {"Authorization": f"Bearer {key}"}
        )
        assert (reply.status, reply.headers["access-control-allow-origin"]) == (status, "*")
    assert server.ask("GET", "/health", headers=foreign, token="").status == 200
    page = server.ask("GET", "/library", headers=foreign | {"Authorization": "Bearer key"})
    assert page.status == 403 and "access-control-allow-origin" not in page.headers


def test_beyond_loopback_any_name_is_answered_but_only_with_the_key(tmp_path):
    with serving(tmp_path / "library", "--host", "0.0.0.0") as server:
        named = {"Host": "sat.example.test", "Origin": "https://sat.example.test"}
        assert server.ask("GET", "/library", headers=named).status == 200
        assert server.ask("GET", "/library", headers=named, token="").status == 403
        other = named | {"Origin": "https://other.example.test"}
        assert server.ask("GET", "/library", headers=other).status == 403
        bearer = {"Authorization": f"Bearer {server.token}"}
        assert server.ask("GET", "/v1/nowhere", headers=named).status == 401
        assert server.ask("GET", "/v1/nowhere", headers=named | bearer).status == 404


@pytest.mark.skipif(sys.platform != "linux", reason="names the data folder as Linux does")
def test_the_default_folder_is_private_and_the_browser_gets_a_ticket_for_one_visit(tmp_path):
    opener, opened = tmp_path / "opener", tmp_path / "opened"
    opener.write_text(f'#!/bin/sh\necho "$1" > {opened}\n')
    opener.chmod(0o700)
    env = {"XDG_DATA_HOME": str(tmp_path), "BROWSER": str(opener)}
    with serving(None, "--browser", env=env) as server:
        address = until(lambda: opened.exists() and opened.read_text().strip())
        assert server.token not in address
        ticket = address.partition("ticket=")[2]
        first = server.ask("GET", "/", token="", ticket=ticket)
        assert first.headers["location"] == f"/?token={server.token}"
        assert server.ask("GET", "/", token="", ticket=ticket).status == 403
    assert stat.S_IMODE((tmp_path / "sat/library").stat().st_mode) == 0o700
    assert stat.S_IMODE((tmp_path / "sat/server-secret").stat().st_mode) == 0o600


def test_an_upload_over_the_limit_is_refused_whatever_length_it_declares(server):
    endless = b"F4241\r\n" + bytes(1_000_001) + b"\r\n"
    ways = [(None, {"Content-Length": "1000001"}), (endless, {"Transfer-Encoding": "chunked"})]
    for body, headers in ways:
        reply = server.ask("POST", "/uploads", body, headers, name="large.wav")
        assert (reply.status, reply.text) == (413, "The limit is 1 MB.")
    assert not list((server.folder / ".sat/incoming").iterdir())
    assert not server.listing()["jobs"]


@pytest.mark.parametrize(
    ("path", "body", "query", "cause"),
    [
        ("/uploads", b"", {"speakers": "two"}, "whole number"),
        ("/uploads", b"", {"language": "Englsh"}, "did you mean english"),
        ("/uploads", b"{}", {"name": "notes.json"}, "notes.json: not a sat transcript"),
        ("/refinements", b"no tags here", {}, "no tag"),
        ("/refinements", b"\xff", {}, "not UTF-8"),
    ],
)
def test_a_faulty_request_is_told_why(server, path, body, query, cause):
    reply = server.ask("POST", path, body, **query)
    assert reply.status == 400 and cause in reply.text


def test_a_port_in_use_gives_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        line = refusal(tmp_path, "--port", port)
    assert re.fullmatch(f"sat: port {port}: .*in use; choose another with --port\n", line)


def test_a_folder_has_one_server(server):
    assert "another sat serve has it" in refusal(server.folder, "--port", 0)


def test_a_bad_setup_is_refused_at_the_start(tmp_path):
    assert refusal(tmp_path, "--port", 0, "--model", "smal").startswith("sat: smal: ")
    for setup in ({"model": tmp_path}, {"voices": tmp_path / "none.json"}):
        with pytest.raises(SatError, match=tmp_path.name):
            check_setup(Options(**setup))


@pytest.mark.parametrize("model", ["auto", "parakeet", "Turbo", "converted"])
def test_a_good_model_passes_the_check_unloaded(model, tmp_path, mock_hub):
    if model == "converted":
        model = tmp_path
        (model / "model.bin").touch()
        (model / "config.json").write_text("{}")
    check_setup(Options(model=model))
    assert not mock_hub.requests
    with pytest.raises(SatError, match="nobody/nothing"):
        check_setup(Options(model="nobody/nothing"))


def test_no_model_is_fetched_before_a_job_needs_it(tmp_path):
    with stalled_hub(tmp_path) as (env, hub), serving(tmp_path / "library", env=env):
        hub.setblocking(False)
        with pytest.raises(BlockingIOError):
            hub.accept()
