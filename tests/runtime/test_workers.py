import os
import stat
import threading
import time
from contextlib import closing

import numpy as np
import pytest
from threadpoolctl import threadpool_info
from typer.testing import CliRunner

from sat import progress
from sat.cli import app
from sat.runtime import state
from sat.runtime.workers import AHEAD, Workers, default_threads


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SAT_STATE", str(tmp_path / "state"))
    return tmp_path / "state"


def squares(items, *context, fail_at=None):
    """The results, and the items that were really worked on."""
    worked = []

    def square(item):
        if item == fail_at:
            raise KeyboardInterrupt
        worked.append(item)
        return np.array(item * item)

    with Workers(1) as workers, closing(state.Store("recording")) as store:
        results = workers.keeping(store, *context)("squaring", square, items)
        return [int(result) for result in results], worked


def test_results_keep_their_order_though_work_overlaps():
    second_done = threading.Event()

    def work(item):
        assert second_done.wait(30) if item == 0 else not second_done.set()
        return item

    with Workers(2) as run:
        assert list(run("test", work, range(50))) == list(range(50))


def test_few_results_are_made_ahead_of_their_use():
    started = []
    with Workers(2) as run:
        for item in run("test", lambda i: started.append(i) or i, range(200)):
            assert len(started) <= item + 1 + 2 * AHEAD


def test_an_interrupt_does_not_wait_for_the_workers():
    busy, release, finished = threading.Event(), threading.Event(), []
    with pytest.raises(KeyboardInterrupt), Workers(1) as run:
        run.submit(lambda: (busy.set(), release.wait(30), finished.append(1)))
        queued = run.submit(finished.append, 2)
        busy.wait(30)
        raise KeyboardInterrupt
    assert not finished and queued.cancelled()
    release.set()


def test_blas_has_one_thread_while_we_work():
    with Workers(2):
        assert {
            pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"
        } <= {1}


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_the_default_follows_cpu_affinity():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(allowed)])
    try:
        assert default_threads() == 1
    finally:
        os.sched_setaffinity(0, allowed)


def test_finished_items_are_replayed_only_in_the_same_context():
    with pytest.raises(KeyboardInterrupt):
        squares([1, 2, 3], "model", fail_at=3)
    assert squares([1, 2, 3], "model") == ([1, 4, 9], [3])
    assert squares([3, 1], "another model") == ([9, 1], [3, 1])


def test_damaged_state_costs_only_time(folder):
    squares([2])
    (path,) = folder.iterdir()
    path.write_bytes(b"x" * 5000)
    assert squares([2]) == ([4], [2])
    squares([2])
    assert squares([2]) == ([4], [])


def test_state_that_cannot_be_written_is_said_once_and_is_not_in_the_record(folder, caplog):
    folder.touch()
    with progress.recording() as notices:
        assert squares([2, 3]) == ([4, 9], [2, 3])
    assert len(caplog.messages) == 1 and not notices


def test_state_is_private_bounded_and_can_be_cleared(folder):
    for days, name in [(20, "old"), (3, "recent"), (0, "new")]:
        before = set(folder.glob("*"))
        with closing(state.Store(name)) as store:
            store.put("key", np.zeros(10_000))
            assert {stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()} == {0o600}
        for path in set(folder.iterdir()) - before:
            os.utime(path, (time.time() - days * 86_400,) * 2)
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    state.prune()
    assert state.usage()[0] == 2
    state.prune(max_bytes=state.usage()[1] - 1)
    with closing(state.Store("new")) as store:
        assert state.usage()[0] == 1 and store.get("key") is not None
    (folder / "not ours.txt").touch()
    assert CliRunner().invoke(app, ["state", "clear"]).exit_code == 0
    assert [path.name for path in folder.iterdir()] == ["not ours.txt"]


def test_spare_work_waits_for_the_rest():
    order, gates = [], [threading.Event(), threading.Event()]
    with Workers(2) as workers:
        for gate in gates:
            workers.submit(gate.wait, 30)
        spare = workers.meanwhile(workers.submit, order.append, "spare", spare=True).result()
        workers.submit(order.append, "urgent")
        gates[0].set()
        spare.result()
        gates[1].set()
    assert order == ["urgent", "spare"]
