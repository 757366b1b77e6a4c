"""Avatars from PNG to PNG, beside a batch of `meshport skin` at the same size.

A batch's time is what each further skin costs it, times 200, so that starting Python and Blender
counts against neither side. Both use every core. The last ratio adds our own start alone.
"""

import time

import numpy as np

import meshport
from meshport.core.parallel import thread_count
from meshport.demo.scenes.player_art import pilot_skin
from tests.batch.running import batch, finish, started
from tests.skins import encode

from .bench_batch import resident_sizes
from .measure import Result, compared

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


def further_time(folder, command, count):
    """What SKINS more skins cost a running batch, scaled from `count` more."""
    few = thread_count()
    first, second = (batch_time(folder / f"{command} {n}", command, n) for n in (few, few + count))
    return (second - first) / count * SKINS


def run(folder):
    peer = further_time(folder, "skin", 10 * thread_count())
    yield compared(
        f"{SKINS} avatars in a batch", further_time(folder, "avatar", 3 * SKINS), peer, 50
    )

    skins = sorted(write_skins(folder / "script", SKINS).iterdir())
    start = time.perf_counter()
    for skin in skins:
        meshport.render_avatar(skin, folder / "drawn" / skin.name)
    yield compared("render_avatar in a loop, on one core", time.perf_counter() - start, peer, 50)
    whole = batch_time(folder / "whole", "avatar", SKINS)
    yield compared("the batch with its start, beside the peer without", whole, peer)

    watched = write_skins(folder / "memory", SKINS)
    with started(watched, JOB.format("avatar"), "--json", "--jobs", "1") as process:
        sizes = list(resident_sizes(process, watched / ".jobs.toml.done"))
        assert finish(process)[1]["stats"]["done"] == SKINS
    first, last = sizes[0], max(sizes[-3:])
    figure = f"{first / 1e6:.0f} MB after the first skins, {last / 1e6:.0f} MB at the last"
    yield Result("the worker's memory", figure, "at most 5% more", last <= 1.05 * first)
