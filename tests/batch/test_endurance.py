"""Small versions of benchmarks/endurance.py."""

from importlib.util import find_spec

import psutil
import pytest

from benchmarks import endurance
from sat import SatError

needs_ray = pytest.mark.skipif(not find_spec("ray"), reason="needs the ray extra")


def test_a_killed_job_resumes_to_the_same_transcript(clip, here, transcript):
    trials = list(endurance.kills(clip("a.wav"), here, count=2, seed=1))
    assert all(right for _, _, right in trials)
    assert any(code != 0 for code, _, _ in trials)


@needs_ray
def test_ray_gives_the_same_transcripts_though_a_worker_is_killed(here, transcript):
    broken = endurance.make_archive(here / "in", count=4, bad=1)
    assert endurance.transcribe(here / "in", here / "local").code == 3
    with endurance.ray_cluster() as (address, head):
        observer = endurance.Observer(here / "ray", head)
        ended = endurance.transcribe(here / "in", here / "ray", "--ray", address, watch=observer)
        assert listening(head) <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert ended.code == 3 and observer.killed and "tried again" in ended.stderr
    assert endurance.failures(here / "ray") == broken
    assert len(endurance.outputs(here / "ray")) == 9
    assert endurance.outputs(here / "ray") == endurance.outputs(here / "local")


@needs_ray
def test_no_cluster_is_ever_started(command, clip):
    with pytest.raises(SatError, match="joins a running cluster"):
        command("diarize", clip("a.wav"), "--ray", "local")


def listening(head):
    ours = {child.pid for child in head.children(recursive=True)}
    sockets = psutil.net_connections("tcp")
    return {s.laddr.ip for s in sockets if s.pid in ours and s.status == psutil.CONN_LISTEN}
