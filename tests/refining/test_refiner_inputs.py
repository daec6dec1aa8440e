"""Which model a name means, and faults that must show before any model is fetched."""

import re
import sys

import pytest
import typer

from sat.cli.refine import command
from sat.errors import SatError
from sat.models import hub
from sat.refining import models as language_models
from sat.refining.refiner import refine
from sat.transcript import Transcript, Turn

TEXT = "<speaker:1> Hello <speaker:2> there"


@pytest.fixture(autouse=True)
def no_hub(monkeypatch):
    for name in ("fetch", "list_files"):
        monkeypatch.setattr(hub, name, lambda *_: pytest.fail("the hub was asked"))


def refusal(capsys, *arguments, **options):
    with pytest.raises(typer.Exit):
        command(*arguments, **options)
    return capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "Just words", "has no tag"),
        ("a.txt", "", "has no tag"),
        ("a.json", "{", "not valid JSON"),
        ("a.json", "[1]", "is neither"),
        ("a.json", '{"utterances": [{"hyp_text": "a b", "hyp_spk": "1"}]}', "2 words"),
        ("a.json", Transcript(turns=(Turn(0, 1, "1"),)).render("json").decode(), "has no words"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, capsys, name, content, cause):
    (tmp_path / name).write_text(content)
    assert re.search(f"{name}.*{cause}", refusal(capsys, [tmp_path / name], tmp_path / "out"))
    assert not (tmp_path / "out").exists()


def test_neither_the_input_nor_an_earlier_result_is_lost(tmp_path, capsys):
    (tmp_path / "out").mkdir()
    for folder in (tmp_path, tmp_path / "out"):
        (folder / "a.txt").write_text(TEXT)
    assert "is the input" in refusal(capsys, [tmp_path / "a.txt"], tmp_path, overwrite=True)
    assert "--overwrite" in refusal(capsys, [tmp_path / "a.txt"], tmp_path / "out")


@pytest.mark.parametrize(
    "options", [{"decoder": "beam"}, {"transfer": "x"}, {"sure": 2}, {"prompt_format": "chat"}]
)
def test_a_bad_option_is_named(options):
    with pytest.raises(SatError, match=next(iter(options)).replace("_", " ")):
        refine(TEXT, **options)


def test_without_the_extra_one_line_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "llama_cpp", None)
    advice = r'llm extra, or run pip install .*"llama-cpp-python(<[\d.]+,)?>=.*"$'
    with pytest.raises(SatError, match=advice):
        refine(TEXT, language_models.DEFAULT_REPO)


@pytest.mark.parametrize("name", ["typo.gguf", "gone/typo.gguf", "./a/b", "/a/b", "mine/run", "a"])
def test_a_mistyped_path_is_never_sent_to_the_hub(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").mkdir()
    with pytest.raises(SatError, match="no such file"):
        language_models.find_model(name)


def test_the_usual_quantisation_is_chosen():
    files = ["a-f16.gguf", "mmproj-q4_k_m.gguf", "a-Q8_0.gguf", "b-q4_k_m-00001-of-00002.gguf"]
    assert language_models.choose_gguf(files) == "a-Q8_0.gguf"
    assert language_models.choose_gguf([*files, "z-Q4_K_M.gguf"]) == "z-Q4_K_M.gguf"
    assert language_models.choose_gguf(["model.safetensors"]) is None
