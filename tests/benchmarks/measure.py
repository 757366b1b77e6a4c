"""Timing beside a peer, and peak memory."""

import ctypes
import gc
import re
import statistics
import time
from pathlib import Path
from typing import NamedTuple


class Result(NamedTuple):
    """A row of docs/performance.md. The figure's first number is compared with the page's."""

    label: str
    figure: str
    target: str = ""  # none for a figure that is only reported
    met: bool = True
    more_is_better: bool = False
    tolerance: float = 0.5  # by what share the number may be worse; less if no clock is read

    def __str__(self):
        verdict = f"; target {self.target}: {'met' if self.met else 'MISSED'}"
        return f"{self.label}: {self.figure}{verdict if self.target else ''}"


def alternate(*calls, rounds=7, before=lambda: None):
    """The median wall time of each call. They take turns, after one round that does not count."""
    times = [[] for _ in calls]
    for _ in range(rounds + 1):
        for call, own in zip(calls, times, strict=True):
            before()
            start = time.perf_counter()
            call()
            own.append(time.perf_counter() - start)
    return [statistics.median(own[1:]) for own in times]


def race(label, ours, peer, target, **options):
    return compared(label, *alternate(ours, peer, **options), target)


def compared(label, our_time, peer_time, target=None):
    ratio = peer_time / our_time
    figure = f"{ratio:.2f}x as fast ({duration(our_time)} against {duration(peer_time)})"
    verdict = () if target is None else (f"{target:g}x", ratio >= target)
    return Result(label, figure, *verdict, more_is_better=True)


def duration(seconds):
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.2f} s"


def extra_peak_memory(call):
    """By how many bytes the process grew at most during the call. Linux only."""

    def status(key):
        return 1024 * int(re.search(rf"{key}:\s+(\d+)", Path("/proc/self/status").read_text())[1])

    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)  # or memory freed earlier would hide what the call takes
    Path("/proc/self/clear_refs").write_text("5")  # resets the high-water mark
    before = status("VmRSS")
    call()
    return status("VmHWM") - before


def empty_folder(folder):
    for path in sorted(folder.rglob("*"), reverse=True):
        path.rmdir() if path.is_dir() else path.unlink()
