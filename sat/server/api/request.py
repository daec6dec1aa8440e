"""Reading a transcription request: OpenAI's form, checked before any work starts."""

import re
from base64 import b64decode
from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from typing import IO, Any

from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from sat.layout.passages import one_line
from sat.options import Options
from sat.server.guard import limited_body
from sat.server.problems import ApiError, about
from sat.text.languages import MULTI, check_language

OPENAI_MODELS = (
    "whisper-1",
    "gpt-transcribe",
    "gpt-4o-transcribe",
    "gpt-4o-mini-transcribe",
    "gpt-4o-transcribe-diarize",
)
SNAPSHOT = re.compile(r"-\d{4}-\d\d-\d\d$")  # ends the name of a dated version
# What clients of other servers send: large-v3, Systran/faster-whisper-small, nvidia/parakeet-...
OTHER_MODELS = re.compile(
    r"(?i).*(whisper|parakeet).*|auto|careful|(ggml-|distil-)?(tiny|base|small|medium|large|turbo)\b.*"
)
FORMATS = ("json", "text", "srt", "vtt", "verbose_json", "diarized_json", "sat_json")
STREAMED_FORMATS = ("json", "text", "diarized_json")
COUNTS = ("speakers", "min_speakers", "max_speakers")
NAMES, REFERENCES = "known_speaker_names", "known_speaker_references"
KNOWN_FIELDS = {
    *("file", "model", "response_format", "timestamp_granularities", "stream"),
    *("language", "languages", "prompt", "keywords", NAMES, REFERENCES, *COUNTS, "verbatim"),
    *("temperature", "chunking_strategy", "include"),  # These have no effect here.
}
FIELDS_LIMIT = 32 * 10**6  # bytes of all but the file, which are in memory: 10 s of WAV is 3 MB


@dataclass(frozen=True)
class Upload:
    """A stream that messages can call by the client's name for it."""

    name: str
    file: IO[bytes]

    def read(self, size: int = -1) -> bytes:
        return self.file.read(size)


@dataclass(frozen=True)
class TranscriptionRequest:
    audio: Any  # an Upload
    options: Options
    references: dict[str, Any]  # an Upload of each known speaker, by name
    format: str
    granularities: tuple[str, ...]
    stream: bool
    verbatim: bool
    notices: tuple[str, ...]  # on what was asked for and had no effect


def model_names(options: Options) -> tuple[str, ...]:
    """All of them mean the server's model."""
    return tuple(dict.fromkeys(("sat", Path(options.model).name, *OPENAI_MODELS)))


def check_model(name: str, options: Options) -> list[str]:
    """A notice, if the name is that of a particular model, which the server's stands in for."""
    known = model_names(options)
    if name in known or SNAPSHOT.sub("", name) in known:
        return []
    if OTHER_MODELS.fullmatch(name[:200]):
        return [f"The server's model, {Path(options.model).name}, stood in for {name!r:.80}."]
    message = f"There is no model {name!r:.80} here. Use one of {', '.join(known)}."
    raise ApiError(404, message, "model", "model_not_found")


async def read_form(request: Request, limit: int) -> FormData:
    """The file goes to a nameless temporary file as it arrives."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise ApiError(400, "Send the request as multipart/form-data.")

    async def body() -> AsyncGenerator[bytes, None]:
        async for piece in limited_body(request, limit):
            yield piece
            if sum(len(text) for _, text in parser.items if isinstance(text, str)) > FIELDS_LIMIT:
                raise ApiError(413, f"The limit beside the file is {FIELDS_LIMIT / 1e6:g} MB.")

    parser = MultiPartParser(request.headers, body(), max_files=1, max_part_size=FIELDS_LIMIT)
    parser.spool_max_size = 1
    try:
        return await parser.parse()
    except MultiPartException as error:
        raise ApiError(400, error.message) from error


def parse(form: FormData, defaults: Options) -> TranscriptionRequest:
    file, fields = form.get("file"), _Fields(form)
    if not isinstance(file, UploadFile):
        raise ApiError(400, "Send the audio as a file in the field 'file'.", "file")
    notices = check_model(fields.one("model") or "sat", defaults)
    ignored = fields.values.keys() - KNOWN_FIELDS
    format = fields.among("response_format", FORMATS, "json")[-1]
    stream, references = fields.switch("stream"), _references(fields)
    if stream and format not in STREAMED_FORMATS:
        stream, ignored = False, ignored | {"stream"}  # As OpenAI does for whisper-1.
    notices += [f"The field {name!r:.40} was ignored." for name in sorted(ignored)]
    options = replace(defaults.but(**_changes(fields, defaults)), state=False)
    return TranscriptionRequest(
        audio=Upload(one_line(file.filename or "")[-200:] or "file", file.file),
        options=replace(options, voices=None) if references else options,
        references=references,
        format=format,
        granularities=fields.among("timestamp_granularities", ("segment", "word"), "segment"),
        stream=stream,
        verbatim=fields.switch("verbatim"),
        notices=tuple(notices),
    )


class _Fields:
    """The form's text. Clients spell a list's items `name[]`, `name[0]` or just `name`."""

    def __init__(self, form: FormData) -> None:
        self.values: dict[str, list[str]] = {}
        for key, value in form.multi_items():
            if isinstance(value, str) and value.strip():
                self.values.setdefault(key.partition("[")[0], []).append(value.strip())

    def all(self, name: str) -> list[str]:
        return self.values.get(name, [])

    def one(self, name: str) -> str:
        return self.values.get(name, [""])[-1]

    def among(self, name: str, choices: Sequence[str], default: str) -> tuple[str, ...]:
        values = tuple(value.lower() for value in self.all(name)) or (default,)
        if wrong := [value for value in values if value not in choices]:
            message = f"{name} must be one of {', '.join(choices)}, not {wrong[0]!r:.40}."
            raise ApiError(400, message, name)
        return values

    def switch(self, name: str) -> bool:
        return self.among(name, ("true", "false"), "false")[-1] == "true"

    def count(self, name: str) -> int:
        if not re.fullmatch("[1-9][0-9]{0,3}", text := self.one(name)):
            raise ApiError(400, f"{name} must be a whole number from 1 up, not {text!r:.40}.", name)
        return int(text)


def _changes(fields: _Fields, defaults: Options) -> dict[str, Any]:
    """The few options that a client may set. None of them can name a file."""
    changes: dict[str, Any] = {name: fields.count(name) for name in COUNTS if fields.one(name)}
    with about("language"):
        spoken = {check_language(each) for each in fields.all("language") + fields.all("languages")}
    if spoken:
        changes["language"] = spoken.pop() if len(spoken) == 1 else MULTI
    if terms := fields.all("prompt") + fields.all("keywords"):
        changes["vocabulary"] = [defaults.terms, *terms] if defaults.terms else terms
    return changes


def _references(fields: _Fields) -> dict[str, Upload]:
    names, clips = [one_line(name) for name in fields.all(NAMES)], fields.all(REFERENCES)
    if len(names) != len(clips):
        message = f"There are {len(names)} {NAMES} and {len(clips)} {REFERENCES}."
        raise ApiError(400, message, REFERENCES)
    if len(set(names)) < len(names) or not all(names):
        raise ApiError(400, "Each known speaker needs a name of their own.", NAMES)
    return {name: _data(name, clip) for name, clip in zip(names, clips, strict=True)}


def _data(name: str, url: str) -> Upload:
    """Only a data URL will do: the server fetches nothing."""
    head, _, content = url.partition(",")
    try:
        if head.lower().startswith("data:") and head.lower().endswith(";base64"):
            return Upload(f"The reference for {name}", BytesIO(b64decode(content)))
    except ValueError:
        pass
    message = f"The reference for {name} must be a data URL, such as data:audio/wav;base64,..."
    raise ApiError(400, message, REFERENCES)
