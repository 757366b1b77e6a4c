"""Avatars from PNG to PNG, beside a batch of `meshport skin` at the same size.

The target is on one whole batch of 200 avatars, start included: the median of five. The peer's
is a small batch's time, start included, plus what each further skin costs it, scaled to 200.
Both use every core, and both run once beforehand to fill the bytecode cache.
"""

import statistics
import time

import numpy as np

import meshport
from meshport.core.parallel import thread_count
from meshport.demo.scenes.player_art import pilot_skin
from tests.batch.running import batch, finish, started
from tests.skins import encode

from .bench_batch import resident_sizes, worker_memory
from .measure import compared

SKINS = 200
JOB = '[[job]]\ncommand = "{}"\ninput = "*.png"\noutput = "out/{{stem}}.png"\n'
JOB += "options.size = [128, 256]\n"


def write_skins(folder, count):
    """Each is the demo's skin with a grain of its own, as painted skins have."""
    folder.mkdir()
    for index in range(count):
        rgba = pilot_skin().copy()
        rgba[..., :3] ^= np.random.default_rng(index).integers(0, 16, (64, 64, 1), np.uint8)
        (folder / f"{index:04}.png").write_bytes(encode(rgba))
    return folder


def batch_time(folder, command, count):
    write_skins(folder, count)
    start = time.perf_counter()
    _, report = batch(folder, JOB.format(command))
    assert report["stats"]["done"] == count
    return time.perf_counter() - start


def peer_time(folder):
    """A whole batch of SKINS skins, scaled from two smaller ones."""
    few, more = thread_count(), 10 * thread_count()
    first, second = (batch_time(folder / f"skin {n}", "skin", n) for n in (few, few + more))
    return first + (second - first) / more * (SKINS - few)


def run(folder):
    for command in "skin", "avatar":
        batch_time(folder / f"warm {command}", command, 1)
    peer = peer_time(folder)
    whole = statistics.median(batch_time(folder / f"run {n}", "avatar", SKINS) for n in range(5))
    yield compared(f"a whole batch of {SKINS} avatars", whole, peer, 50)

    skins = sorted(write_skins(folder / "script", SKINS).iterdir())
    start = time.perf_counter()
    for skin in skins:
        meshport.render_avatar(skin, folder / "drawn" / skin.name)
    yield compared("render_avatar in a loop, on one core", time.perf_counter() - start, peer)

    watched = write_skins(folder / "memory", SKINS)
    with started(watched, JOB.format("avatar"), "--json", "--jobs", "1") as process:
        sizes = list(resident_sizes(process, watched / ".jobs.toml.done"))
        assert finish(process)[1]["stats"]["done"] == SKINS
    yield worker_memory(sizes)
