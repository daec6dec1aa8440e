"""What callers hand the library, and what several of them at once may expect."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import fields

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import sat
from sat import progress
from sat.options import Keywords

TURNS = [(0.3, 6.2, 1), {"start": 6.4, "end": 12.2, "speaker": 2}]


@pytest.fixture(scope="module")
def fresh():
    return sat.Pipeline(model="tiny", embedder="builtin", threads=2, state=False, language="en")


@pytest.fixture(scope="module")
def opening(samples):
    return samples[: round(12.3 * 16_000)]


def blas_threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_the_typed_keywords_are_the_options():
    assert set(Keywords.__annotations__) == {field.name for field in fields(sat.Options)}


def test_bytes_lists_dicts_integers_and_floats_are_taken(fresh, example, opening):
    assert fresh.diarize(example.read_bytes()).turns == fresh.diarize(example).turns
    heard = fresh.transcribe(opening, turns=TURNS, vocabulary=["neighbour"], sample_rate=16e3)
    assert " neighbour " in heard.text and heard.run.settings["vocabulary"] == "neighbour"
    assert heard.rename({1: "Host", 2: "Guest"}).speakers == ("Host", "Guest")
    assert sat.attribute(heard, iter(TURNS)).words[-1].speaker == "2"
    assert sat.Transcript.from_dict(heard.to_dict()) == heard


@pytest.mark.parametrize(
    "wrong",
    [
        {"turns": [(1, 2)]},
        {"turns": [{"start": "a", "end": 2, "speaker": 1}]},
        {"turns": 5},
        {"vocabulary": [1]},
        {"vocabulary": 3},
        {"language": ["en"]},
        {"sample_rate": "16000"},
        {"sample_rate": 0.5},
        {"voices": 3},
        {"speakers": "two"},
        {"audio": 3},
    ],
    ids=str,
)
def test_anything_else_names_its_argument(fresh, opening, wrong):
    with pytest.raises((sat.SatError, TypeError), match=next(iter(wrong))):
        fresh.transcribe(**{"audio": opening} | wrong)


def test_overlapping_calls_hold_blas_together_and_give_it_back(fresh, opening):
    first_in, second_in = threading.Event(), threading.Event()

    def first():
        with fresh.open(opening):
            first_in.set()
            second_in.wait(60)

    (host := threading.Thread(target=threadpool_limits, args=(2, "blas"))).start()
    host.join()
    with ThreadPoolExecutor(1) as pool:
        before, call = blas_threads(), pool.submit(first)
        first_in.wait(60)
        with sat.Pipeline(state=False).open(opening):
            second_in.set()
            call.result()
            assert blas_threads() == {1}
        assert blas_threads() == before == {2}


def test_threads_that_share_a_pipeline_get_what_one_would(fresh, opening):
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(fresh.transcribe, [opening] * 3))
    assert {each.words for each in together} == {fresh.transcribe(opening).words}


@pytest.mark.parametrize("stage", ["decoding", "segmentation", "embedding", "transcribing"])
def test_raising_from_a_watcher_cancels_that_call_alone(fresh, clip, stage):
    class Stop(Exception): ...

    class Stopper(progress.Watcher):
        @contextmanager
        def task(self, label, total, unit):
            def advance(amount):
                if label.startswith(stage):
                    raise Stop

            yield advance

    with progress.watching(Stopper()), pytest.raises(Stop):
        fresh.transcribe(path := clip("a.wav"))
    assert fresh.diarize(path).turns
