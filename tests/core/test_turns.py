"""Work in turns: its results, its threads, and how long a turn is."""

import threading
from functools import partial
from itertools import count
from types import SimpleNamespace

import pytest

from meshport.core import turns
from meshport.core.parallel import in_order
from meshport.core.report import Progress
from meshport.core.turns import Turns


@pytest.fixture
def clock(monkeypatch):
    """A clock that only the test moves."""
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(turns, "time", clock)
    monkeypatch.setenv("MESHPORT_THREADS", "3")
    return clock


def test_pools_within_pools_lose_nothing_and_rest_between_turns(clock):
    def steps():
        for tens in in_order(partial(int, 10 * n) for n in range(9)):
            for ones in in_order(partial(int, n) for n in range(10)):
                clock.now += 0.07
                found.append(tens + ones)
                yield Progress(0, "")

    found, before = [], set(threading.enumerate())
    work = Turns(steps())
    while len(found) < 90:
        work.take()
        assert set(threading.enumerate()) <= before
    assert found == list(range(90))


@pytest.mark.parametrize("end", ["take", "close"])
def test_a_generator_that_nobody_closed_keeps_no_thread(clock, end):
    def steps():
        clock.now += 1
        try:
            yield Progress(0, "")
        finally:
            next(forgotten)
            raise MemoryError

    forgotten, before = in_order(partial(int, n) for n in count()), set(threading.enumerate())
    work = Turns(steps())
    work.take()
    with pytest.raises(MemoryError):
        getattr(work, end)()
    assert set(threading.enumerate()) <= before


@pytest.mark.parametrize(("pause", "turn"), [(0.001, 0.1), (0.02, 0.3), (5, 0.5)])
def test_slow_redraws_make_longer_turns_within_bounds(clock, pause, turn):
    def steps():
        while True:
            clock.now += 0.001
            yield Progress(0, "")

    work = Turns(steps())
    for _ in range(3):
        clock.now += pause
        start = clock.now
        work.take()
        assert clock.now - start == pytest.approx(turn, abs=0.002)
