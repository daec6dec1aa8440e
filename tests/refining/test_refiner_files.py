"""Each kind of file comes back as the same kind, with its labels mended."""

import json

import pytest
import typer

import sat
from sat.cli.refine import command
from sat.errors import SatError
from sat.transcript import Transcript, Word

TEXT = "Is it far from here? It is 5 miles from here. Then we can walk there."
TEXTS = TEXT.split()
LATE, RIGHT = "AAAAAABBBBBBAAAA", "AAAAABBBBBBAAAAA"
TAGGED = "<speaker:A> Is it far from here? It <speaker:B> is 5 miles from here.\n"


def runs(labels):
    starts = [at for at in range(len(labels)) if at == 0 or labels[at] != labels[at - 1]]
    return [range(a, b) for a, b in zip(starts, [*starts[1:], len(labels)], strict=True)]


def said(run):
    return " ".join(TEXTS[at] for at in run)


def whisperx(labels):
    words = [
        {"word": text, "speaker": who} | ({} if text == "5" else {"start": at, "end": at + 1})
        for at, (text, who) in enumerate(zip(TEXTS, labels, strict=True))
    ]
    segments = [
        {"start": r.start, "end": r.stop, "text": " " + said(r), "speaker": labels[r.start]}
        | {"words": words[r.start : r.stop]}
        for r in runs(labels)
    ]
    return {"segments": segments, "word_segments": words, "language": "en"}


def assemblyai(labels):
    words = [
        {"text": text, "start": at * 1000, "end": at * 1000 + 1000, "confidence": 1, "speaker": who}
        for at, (text, who) in enumerate(zip(TEXTS, labels, strict=True))
    ]
    utterances = [
        {"start": r.start * 1000, "end": r.stop * 1000, "text": said(r), "speaker": labels[r.start]}
        | {"words": words[r.start : r.stop]}
        for r in runs(labels)
    ]
    return {"id": "job", "words": words, "utterances": utterances}


def deepgram(labels):
    words = [
        {"word": text.lower().strip("?."), "punctuated_word": text, "start": at, "end": at + 1}
        | {"speaker": "AB".index(who)}
        for at, (text, who) in enumerate(zip(TEXTS, labels, strict=True))
    ]
    return {"results": {"channels": [{"alternatives": [{"words": words}]}]}}


def amazon(labels):
    def timed(at):
        return {"start_time": f"{at}.0", "end_time": f"{at + 1}.0", "speaker_label": labels[at]}

    items = []
    for at, text in enumerate(TEXTS):
        items += [{"type": "pronunciation", "alternatives": [{"content": text.strip("?.")}]}]
        items[-1] |= timed(at)
        if text[-1] in "?.":
            mark = {"type": "punctuation", "alternatives": [{"content": text[-1]}]}
            items += [mark | {"speaker_label": labels[at]}]
    segments = [
        timed(r.start) | {"end_time": f"{r.stop}.0", "items": list(map(timed, r))}
        for r in runs(labels)
    ]
    return {
        "results": {"transcripts": [], "items": items, "speaker_labels": {"segments": segments}}
    }


def openai(labels):
    segments = [
        {"start": r.start, "end": r.stop, "text": said(r), "speaker": labels[r.start]}
        for r in runs(labels)
    ]
    return {"segments": segments}


def refine(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    command([tmp_path / name], tmp_path / "out", "builtin")
    return (tmp_path / "out" / name).read_text()


def segments_of(node):
    """Every object that has a speaker and a list of words, at any depth."""
    children = node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    named = isinstance(node, dict) and {"speaker", "speaker_label"} & node.keys()
    own = [node] if named and {"words", "items"} & node.keys() else []
    return own + [each for child in children for each in segments_of(child)]


@pytest.mark.parametrize("tool", [whisperx, assemblyai, deepgram, amazon, openai])
def test_a_tools_json_keeps_its_shape(tool, tmp_path):
    written = json.loads(refine(tmp_path, "a.json", json.dumps(tool(LATE))))
    words = sat.load(tmp_path / "out/a.json").words
    assert [word.text.strip() for word in words] == TEXTS
    assert "".join("AB"[word.speaker != words[0].speaker] for word in words) == RIGHT
    assert written.keys() == tool(RIGHT).keys()
    for mirror in {"words", "word_segments"} & written.keys():
        assert written[mirror] == tool(RIGHT)[mirror]
    if tool is amazon:
        assert written["results"]["items"] == tool(RIGHT)["results"]["items"]
    for segment in segments_of(written):
        key, parts = ("speaker", "words") if "words" in segment else ("speaker_label", "items")
        assert {part[key] for part in segment[parts]} == {segment[key]}
        if "text" in segment:
            assert segment["text"].split() == [p.get("word", p.get("text")) for p in segment[parts]]


@pytest.mark.parametrize(
    ("name", "head", "cue"),
    [
        ("a.vtt", "WEBVTT\n\n", "{}.000 --> {}.000\n<v {} Lee>{}\n\n"),
        ("a.vtt", "WEBVTT\n\n", "{}.000 --> {}.000\n{} Lee: {}\n\n"),
        ("a.srt", "", "1\n{},000 --> {},000\n{} Lee: {}\n\n"),
    ],
)
def test_captions_keep_their_cues_and_their_way_of_naming(name, head, cue, tmp_path):
    def clock(seconds):
        return f"00:00:{seconds:02}"

    cues = [cue.format(clock(r.start), clock(r.stop), LATE[r.start], said(r)) for r in runs(LATE)]
    written = refine(tmp_path, name, head + "".join(cues))
    words = sat.load(tmp_path / "out" / name).words
    assert [(w.text.strip(), w.speaker[0]) for w in words] == list(zip(TEXTS, RIGHT, strict=True))
    assert ("<v " in written) == ("<v " in cue) and written.startswith(head)
    assert written.count("-->") == 3 and f"\n{clock(0)}" in written and f"> {clock(16)}" in written


def test_a_file_with_nothing_to_mend_is_copied(tmp_path):
    text = json.dumps(assemblyai(RIGHT), indent=5)
    assert refine(tmp_path, "a.json", text) == text


def test_what_moved_is_shown(tmp_path, notices):
    refine(tmp_path, "a.txt", TAGGED)
    assert notices == [
        "  A -> B: it far from here? [It] is 5 miles from",
        "Refinement changed the speaker of 1 of 11 words",
    ]


def test_a_folder_is_mirrored_and_a_bad_file_stops_no_other(tmp_path, capsys):
    (tmp_path / "day2").mkdir()
    rows = enumerate(zip(TEXTS, LATE, strict=True))
    ours = Transcript(tuple(Word(" " + text, at, at + 1, who) for at, (text, who) in rows))
    for name in ("ours.json", "ours.srt"):
        ours.write(tmp_path / name)
    (tmp_path / "day2/x.json").write_text(json.dumps(whisperx(LATE)))
    (tmp_path / "day2/typed.txt").write_text(TAGGED)
    (tmp_path / "notes.txt").write_text("No tags here")
    (tmp_path / "unnamed.srt").write_text("1\n00:00:00,000 --> 00:00:01,000\nHello there\n")
    for overwrite in (False, True):
        with pytest.raises(typer.Exit):
            command([tmp_path], out := tmp_path / "out", "builtin", overwrite=overwrite)
        made = [path.relative_to(out).as_posix() for path in sorted(out.rglob("[!.]*.*"))]
        assert [name for name in made if "/." not in f"/{name}"] == [
            "day2/typed.txt",
            "day2/x.json",
            "ours.json",
        ]
    assert "".join(word.speaker for word in sat.load(out / "ours.json").words) == RIGHT
    assert "unnamed.srt: has no words with speakers" in capsys.readouterr().err


def test_two_files_of_one_name_are_refused(tmp_path):
    paths = [tmp_path / "a/call.txt", tmp_path / "b/call.txt"]
    with pytest.raises(SatError, match="would replace"):
        command(paths, tmp_path / "out", "builtin")
