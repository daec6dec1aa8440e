"""The API, through OpenAI's own client. Each reply must fit the client's model of the spec."""

import io
import json
import socket
import threading
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace

import pytest
import srt
import webvtt
from fixtures.server import SMALL, clip, serving, until
from transcripts import spoken

import sat

openai = pytest.importorskip("openai", reason="needs the openai client")
spec = pytest.importorskip("openai.types.audio")
pytest.importorskip("starlette", reason="needs the serve extra")

KEY = "a key for the tests"
PATH = "/v1/audio/transcriptions"
RATE = 16_000


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("api")


@pytest.fixture(scope="module")
def server(root):
    (root / "tmp").mkdir()
    env = {"SAT_API_KEY": KEY, "SAT_STATE": str(root / "state"), "TMPDIR": str(root / "tmp")}
    flags = *SMALL, "--max-upload", 3, "--language", "en", "--threads", 2
    with serving(root / "library", *flags, env=env) as running:
        yield running


@pytest.fixture(scope="module")
def client(server):
    with connect(server, KEY) as made:
        yield made


@pytest.fixture(scope="module")
def talk(conversation):
    """The Host's question and the Guest's answer."""
    return "talk.wav", clip(conversation[round(4.6 * RATE) :], 7.7)


@pytest.fixture(scope="module")
def diarized(client, talk):
    return checked(client, talk, spec.TranscriptionDiarized, response_format="diarized_json")


def connect(server, key):
    return openai.OpenAI(base_url=f"http://127.0.0.1:{server.port}/v1", api_key=key, max_retries=0)


def create(client, file, **fields):
    return client.audio.transcriptions.create(file=file, **({"model": "whisper-1"} | fields))


def checked(client, file, kind, **fields):
    """The client itself takes any JSON for its types, so validate."""
    reply = client.audio.transcriptions.with_raw_response.create(
        file=file, **({"model": "gpt-4o-transcribe-diarize"} | fields)
    )
    return kind.model_validate_json(reply.text, strict=True)


def data_url(sound):
    return f"data:audio/wav;base64,{b64encode(sound).decode()}"


def begin(server, length):
    """A request whose body is yet to be sent."""
    connection = HTTPConnection("127.0.0.1", server.port)
    connection.putrequest("POST", PATH)
    connection.putheader("Authorization", f"Bearer {KEY}")
    connection.putheader("Content-Type", "multipart/form-data; boundary=b")
    connection.putheader("Content-Length", length)
    connection.endheaders()
    return closing(connection)


def test_diarized_json_letters_the_speakers(diarized):
    question, *answer = diarized.segments
    assert (question.speaker, question.text) == ("A", "How did you get started?")
    assert {segment.speaker for segment in answer} == {"B"}
    assert 0 <= question.start < question.end <= answer[0].start < answer[-1].end <= 7.7
    assert diarized.text == " ".join(segment.text for segment in diarized.segments)
    assert (diarized.duration, diarized.usage.seconds) == (7.7, 8)


def test_json_is_the_default_and_text_is_its_text(client, talk, diarized):
    plain = checked(client, talk, spec.Transcription, model="gpt-transcribe")
    assert (plain.text, plain.languages[0].code) == (diarized.text, "en")
    assert create(client, talk, response_format="text") == f"{diarized.text}\n"


def test_subtitles_are_read_by_outside_parsers(client, talk):
    first = next(srt.parse(create(client, talk, response_format="srt")))
    assert first.content == "Speaker 1: How did you get started?"
    cues = webvtt.from_string(create(client, talk, response_format="vtt"))
    assert cues[0].text == "How did you get started?"


def test_verbose_json_has_segments_and_words(client, talk, diarized):
    both = {"response_format": "verbose_json", "timestamp_granularities": ["word", "segment"]}
    reply = checked(client, talk, spec.TranscriptionVerbose, **both)
    assert reply.language == "english"
    assert "".join(segment.text for segment in reply.segments) == diarized.text
    assert [word.word for word in reply.words] == diarized.text.split()
    assert all(-1 < segment.avg_logprob < 0 for segment in reply.segments)


def test_a_stream_has_deltas_and_segments_then_the_whole(client, talk, diarized):
    *events, done = create(client, talk, response_format="diarized_json", stream=True)
    kinds = {
        "transcript.text.delta": spec.TranscriptionTextDeltaEvent,
        "transcript.text.segment": spec.TranscriptionTextSegmentEvent,
        "transcript.text.done": spec.TranscriptionTextDoneEvent,
    }
    for event in (*events, done):
        kinds[event.type].model_validate(event.to_dict(), strict=True)
    deltas, segments = events[::2], events[1::2]
    assert "".join(each.delta for each in deltas) == done.text == diarized.text
    assert [each.to_dict() for each in segments] == [s.to_dict() for s in diarized.segments]
    assert [each.segment_id for each in deltas] == [each.id for each in segments]


def test_a_known_speaker_is_named_and_a_stranger_is_not(client, talk, parties):
    reference = data_url(clip(parties[1][round(25.7 * RATE) :], 13))
    known = {"known_speaker_names": ["A"], "known_speaker_references": [reference]}
    reply = create(client, talk, response_format="diarized_json", **known)
    assert (reply.segments[0].speaker, reply.segments[-1].speaker) == ("B", "A")


def test_a_count_is_an_extra_field_and_a_misspelt_one_is_reported(client, talk):
    extra = {"speakers": 1, "max_speaker": 3}
    reply = create(client, talk, response_format="diarized_json", extra_body=extra)
    assert {segment.speaker for segment in reply.segments} == {"A"}
    assert reply.notices == ["The field 'max_speaker' was ignored."]


def test_silence_has_no_text(client, conversation):
    quiet = "quiet.wav", clip(0 * conversation, 1)
    reply = checked(client, quiet, spec.TranscriptionVerbose, response_format="verbose_json")
    assert (reply.text, reply.segments, reply.words) == ("", [], None)


def test_language_and_prompt_reach_the_options_and_name_no_file(tmp_path):
    from starlette.datastructures import FormData, UploadFile

    from sat import Options
    from sat.server.api.request import parse

    (private := tmp_path / "private.txt").write_text("a secret")
    fields = [("prompt", str(private)), ("keywords[]", "Okafor"), ("language", "de")]
    options = parse(FormData([("file", UploadFile(io.BytesIO())), *fields]), Options()).options
    assert (options.terms, options.language) == (f"{private}, Okafor", "de")


@pytest.mark.parametrize("format", ["text", "json", "verbose_json", "diarized_json", "srt", "vtt"])
def test_text_is_clean_unless_verbatim_is_asked_for(format):
    from starlette.datastructures import FormData, UploadFile

    from sat.server.api.request import parse
    from sat.server.api.response import Answer

    said = replace(spoken(("1", "Um, the the pain got w- worse.")), language="en")
    for verbatim, text in (("false", "The pain got worse."), ("true", said.text)):
        fields = {"file": UploadFile(io.BytesIO()), "response_format": format, "verbatim": verbatim}
        answer = Answer(parse(FormData(fields), sat.Options()), said, {})
        assert text in answer.response().body.decode()


def test_clients_at_once_get_what_one_gets(client, talk, diarized):
    with ThreadPoolExecutor(3) as pool:
        replies = pool.map(lambda _: create(client, talk, response_format="diarized_json"), "123")
        assert [reply.to_dict() for reply in replies] == 3 * [diarized.to_dict()]


def test_a_request_leaves_nothing(diarized, server, root):
    assert not (root / "state").exists()
    assert not list((root / "tmp").iterdir())
    assert not server.listing()["transcripts"]
    assert not list(server.folder.rglob("*.wav"))


def test_models_and_health(client, server):
    listed = [openai.types.Model.model_validate(model.to_dict()) for model in client.models.list()]
    assert {"whisper-1", "gpt-4o-transcribe-diarize", "tiny"} <= {model.id for model in listed}
    assert client.models.retrieve("gpt-4o-mini-transcribe-2025-12-15").owned_by == "sat"
    assert server.ask("GET", "/health", token="").json() == {"status": "ok"}


@pytest.mark.parametrize(
    "name",
    [
        *("whisper", "whisper-large-v3-turbo", "large-v3", "base.en", "distil-large-v3"),
        *("Systran/faster-whisper-small", "openai/whisper-large-v3", "nvidia/parakeet-tdt-0.6b-v3"),
    ],
)
def test_clients_names_for_whisper_and_parakeet_are_known(client, name):
    assert client.models.retrieve(name).id == name


def test_another_models_name_and_a_stream_that_cannot_be_are_reported(client, talk, diarized):
    fields = {"response_format": "verbose_json", "extra_body": {"stream": True}}
    reply = checked(client, talk, spec.TranscriptionVerbose, model="whisper-large-v3", **fields)
    assert reply.text == diarized.text
    assert reply.notices == [
        "The server's model, tiny, stood in for 'whisper-large-v3'.",
        "The field 'stream' was ignored.",
    ]


def test_our_own_json_is_a_response_format(client, talk, diarized, tmp_path):
    ask = client.audio.transcriptions.with_raw_response.create
    reply = ask(file=talk, model="whisper-1", response_format="sat_json")
    (tmp_path / "talk.json").write_bytes(reply.content)
    transcript = sat.load(tmp_path / "talk.json")
    assert (transcript.text, transcript.source.name) == (diarized.text, "talk.wav")


def test_a_translation_is_english_and_has_speakers(client):
    french = Path(__file__).parents[1] / "words/french.opus"
    ask = client.audio.translations.with_raw_response.create
    fields = {"response_format": "verbose_json", "extra_body": {"language": "fr"}}
    reply = ask(file=french, model="whisper-1", **fields)
    translation = spec.TranslationVerbose.model_validate_json(reply.text, strict=True)
    assert (translation.task, translation.language) == ("translate", "english")
    assert {"the", "and", "is", "of", "a", "I"} & set(translation.text.split())
    assert translation.segments[0].speaker == "A"


def test_a_model_that_cannot_translate_says_so():
    refused = pytest.raises(openai.BadRequestError, match="can't translate")
    with (
        in_this_process(sat.Pipeline(model="parakeet")) as own,
        connect(own, KEY) as client,
        refused,
    ):
        client.audio.translations.create(file=("a.wav", b""), model="whisper-1")


def known(names, references):
    return {"known_speaker_names": names, "known_speaker_references": references}


@pytest.mark.parametrize(
    ("fields", "status", "param", "says"),
    [
        ({}, 400, "file", "notes.wav: not an audio"),
        ({"stream": True}, 400, "file", "notes.wav: not an audio"),
        ({"model": "gpt-4o"}, 404, "model", "whisper-1"),
        ({"language": "germna"}, 400, "language", "german"),
        ({"response_format": "docx"}, 400, "response_format", "diarized_json"),
        ({"extra_body": {"speakers": 0}}, 400, "speakers", "from 1 up"),
        ({"extra_body": {"speakers": 2, "max_speakers": 3}}, 400, None, "together"),
        (known(["Ann"], []), 400, "known_speaker_references", "1 known_speaker_names"),
        (known(["Ann"], ["ann.wav"]), 400, "known_speaker_references", "data URL"),
        (known(["Ann"], [data_url(b"text")]), 400, "known_speaker_references", "Ann: not an"),
        (known(["Ann", "Ann"], 2 * [data_url(b"a")]), 400, "known_speaker_names", "own"),
    ],
)
def test_a_mistake_gets_openais_error(client, fields, status, param, says):
    with pytest.raises(openai.APIStatusError) as raised:
        create(client, ("notes.wav", b"This is text."), **fields)
    error = openai.types.ErrorObject.model_validate(raised.value.body)
    assert (raised.value.status_code, error.param) == (status, param)
    assert says in error.message


def test_another_key_or_path_is_refused(server, client, talk):
    with connect(server, server.token) as other, pytest.raises(openai.AuthenticationError):
        create(other, talk)
    with pytest.raises(openai.NotFoundError, match="no POST /v1/embeddings"):
        client.embeddings.create(input="text", model="whisper-1")


def test_too_large_an_upload_is_refused_before_it_is_sent(server, client):
    with begin(server, 4 * 10**6) as connection:
        reply = connection.getresponse()
        assert (reply.status, json.load(reply)["error"]["message"]) == (413, "The limit is 3 MB.")
    with pytest.raises(openai.APIStatusError, match="413"):
        create(client, ("large.wav", bytes(4 * 10**6)))


def test_a_full_queue_says_when_to_come_back_and_frees_abandoned_places(server, client):
    from sat.server.api.routes import PLACES

    def refusal():
        with pytest.raises(openai.APIStatusError) as raised:
            create(client, ("empty.wav", b""))
        return raised.value

    with ExitStack() as stack:

        def full():
            stack.enter_context(begin(server, 100))
            return (error := refusal()).status_code == 429 and error

        for _ in range(PLACES - 1):
            stack.enter_context(begin(server, 100))
        assert 1 <= int(until(full).response.headers["retry-after"]) <= 60
    until(lambda: refusal().status_code == 400)


@contextmanager
def in_this_process(pipeline):
    """The API alone, where a test can inject a fault."""
    import uvicorn
    from starlette.applications import Starlette

    from sat.server.api.routes import routes
    from sat.server.jobs import Queue
    from sat.server.problems import HANDLERS

    site = SimpleNamespace(pipeline=pipeline, queue=Queue(1), upload_limit=1e7)
    app = Starlette(routes=routes(site), exception_handlers=HANDLERS)
    running = uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="off", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as pool:
        pool.submit(running.run, [listener])
        try:
            yield SimpleNamespace(port=listener.getsockname()[1])
        finally:
            running.should_exit = True


def test_stalled_uploads_give_up_their_places(monkeypatch):
    from sat.server.api.routes import PLACES

    monkeypatch.setattr("sat.server.guard.STALL_SECONDS", 0.2)
    with in_this_process(sat.Pipeline()) as server, ExitStack() as still_open:
        for _ in range(2):
            stalled = [still_open.enter_context(begin(server, 100)) for _ in range(PLACES)]
            assert {connection.getresponse().status for connection in stalled} == {408}


@pytest.mark.parametrize("stream", [False, True])
def test_hanging_up_stops_the_work(loaded, talk, stream, monkeypatch):
    """The fault that is injected is a stage that never ends by itself."""
    from sat import progress

    started, stopped = threading.Event(), threading.Event()

    def endless(job):
        with progress.task("transcribing") as advance, ExitStack() as stack:
            stack.callback(stopped.set)
            started.set()
            until(lambda: advance(1), seconds=120)

    monkeypatch.setattr(loaded, "run", endless)
    monkeypatch.setattr("sat.server.api.routes.KEEP_ALIVE", 0.05)
    body = (
        b'--b\r\nContent-Disposition: form-data; name="stream"\r\n\r\n%r\r\n'
        b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.wav"\r\n\r\n%b\r\n--b--'
    ) % (stream, talk[1])
    with in_this_process(loaded) as server:
        with begin(server, len(body)) as connection:
            connection.send(body)
            assert started.wait(60)
            if stream:
                with connection.getresponse() as reply:
                    assert reply.readline() == b": working\n"
            assert not stopped.is_set()
        assert stopped.wait(60)
