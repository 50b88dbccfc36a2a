"""Workers are ended at their limits, and the pool carries on."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import psutil
import pytest

from symstat import limits
from symstat.web.messages import Job
from symstat.web.pool import Pool

QUICK = Job("quick", {})


def pool_of(size, **settings):
    return closing(Pool(size, module="web.unruly_jobs", **settings))


@contextmanager
def one_worker_held(pool, folder):
    started, until = folder / "started", folder / "until"
    with ThreadPoolExecutor() as threads:
        slow = threads.submit(pool.run, Job("wait", {"started": str(started), "until": str(until)}))
        while not started.exists() and not slow.done():
            time.sleep(0.01)
        try:
            yield
        finally:
            until.touch()
    assert slow.result().status == 200


def test_the_time_limit_also_ends_what_the_worker_started(tmp_path):
    with pool_of(1, seconds=2) as pool:
        answer = pool.run(Job("delegate", {"record": str(tmp_path / "pid")}))
        assert answer.status == 422 and b"2 seconds" in answer.body
        assert pool.run(QUICK).status == 200
    with suppress(psutil.NoSuchProcess):
        assert psutil.Process(int((tmp_path / "pid").read_text(encoding="ascii"))).status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize(("verb", "said"), [("grow", b"100 MB of memory"), ("die", b"stopped unexpectedly")])
def test_a_lost_worker_is_replaced(verb, said):
    with pool_of(1, memory=100_000_000) as pool:
        assert said in pool.run(Job(verb, {})).body
        assert pool.run(QUICK).status == 200


def test_a_slow_request_does_not_block_others(tmp_path):
    with pool_of(2) as pool, one_worker_held(pool, tmp_path):
        assert [pool.run(QUICK).status for _ in range(3)] == [200] * 3


@pytest.mark.parametrize(("places", "seconds"), [(0, 60), (5, 0.05)])
def test_a_full_pool_says_so(tmp_path, monkeypatch, places, seconds):
    monkeypatch.setattr(limits, "PAGE_WAITING", places)
    with pool_of(1) as pool:
        with one_worker_held(pool, tmp_path):
            monkeypatch.setattr(limits, "PAGE_WAITING_SECONDS", seconds)
            assert pool.run(QUICK).status == 503
        assert pool.run(QUICK).status == 200
