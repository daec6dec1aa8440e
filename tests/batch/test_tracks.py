"""`--as-tracks` with one video, or with a folder."""

from pathlib import Path

from audio_inputs import write, write_tracks

import sat


def test_each_audio_track_of_one_file_is_a_speaker(command, parties):
    host, guest = parties[:, 70_000:200_000]
    write_tracks(Path("call.mkv"), {"eng": host, "deu": guest}, "eng")
    command("diarize", "call.mkv", "--as-tracks", "-f", "json")
    assert len(sat.load("call.json").speakers) == 2


def test_a_folder_names_the_meeting_unless_it_is_done_already(command, parties):
    (folder := Path("10.30 Weekly/Audio Record")).mkdir(parents=True)
    files = [
        write(folder / f"{n}.wav", own[70_000:200_000])
        for n, own in zip("ab", parties, strict=True)
    ]
    command("diarize", "10.30 Weekly/Audio Record", "--as-tracks")
    assert Path("10.30 Weekly.rttm").read_text().split()[1] == "10.30_Weekly"
    command("diarize", *files, "--as-tracks", "-o", "earlier")
    moved = folder.rename("moved")
    assert "already done" in command("diarize", moved, "--as-tracks", "-o", "earlier").stderr
