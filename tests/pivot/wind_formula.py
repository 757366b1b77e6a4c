"""The wind shader in numpy and in double precision, worked out from a bake's files."""

import json
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from meshport.features.pivot.format.wind import CONSTANTS as C
from meshport.features.pivot.wind_options import KINDS, WindOptions
from tests.readers.exr import read_exr

TO_GODOT = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
UP = np.array([0, 1.0, 0])


def _normalized(vectors):
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def _dot(a, b):
    return (a * b).sum(axis=-1, keepdims=True)


def _turned(points, pivots, turns):
    angle, pole = np.linalg.norm(turns, axis=1, keepdims=True), _normalized(turns)
    v = points - pivots
    along = pole * _dot(pole, v)
    return pivots + along + (v - along) * np.cos(angle) + np.cross(pole, v) * np.sin(angle)


def wind_parts(obj):
    """The two halves of the wind's own texture, which only a Godot bake also has as a file."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "parts.exr")
        path.write_bytes(obj["_meshport_wind"]["files"]["wind_parts"]["data"])
        return read_exr(path).reshape(2, -1, 4).astype(float)


def _texels(folder):
    """Each part's pivot, parent and axis, in Godot's axes and metres."""
    about = json.loads((folder / "pivots.json").read_text())
    files = {texture["rgb"]: folder / texture["file"] for texture in about["textures"]}
    first = read_exr(files["PivotPoint"]).reshape(-1, 4)
    second = np.array(Image.open(files["Xaxis"])).reshape(-1, 4) / 255
    pivots, axes = first[:, :3].astype(float), second[:, :3] * 2 - 1
    if about["target"] == "unreal":
        pivots, axes = pivots[:, [0, 2, 1]] / 100, axes[:, [0, 2, 1]]
    parents = (first[:, 3].astype(np.float32).view(np.int32) >> 13) - 115712
    return about, pivots, parents, _normalized(axes)


def blown(obj, folder, unit=1.0, clock=0.0, **parameters):
    """The merged object's vertices in the wind, in metres and its own axes."""
    about, pivots, parents, axes = _texels(folder)
    owns, plants = wind_parts(obj)
    p, matrix = WindOptions(**parameters), np.array(obj.matrix_world)
    basis, origin = TO_GODOT @ matrix[:3, :3] @ TO_GODOT.T, TO_GODOT @ matrix[:3, 3] * unit
    heading = _normalized(TO_GODOT @ p.wind_direction)
    wind, scale = _normalized(heading @ basis), np.linalg.norm(basis[:, 1])
    bends, speeds = (np.array([[getattr(p, f"{k}_{s}")] for k in KINDS]) for s in ("bend", "speed"))

    def angles(hertz):
        count = np.floor(hertz * 3600 + C.round_up)
        running = np.floor(count * p.time_scale + C.round_up) * clock
        return (running + count * p.time_offset) / 3600 * 2 * np.pi

    def waves(size, hertz, phase):
        below, blend = np.divmod(-np.log2(size), 1)
        slow, fast = (
            np.sin(angles(hertz * 2 ** (step / 2) * C.rates) + phase * C.phases + C.starts)
            for step in (below, below + 1)
        )
        return np.hsplit(slow + (fast - slow) * blend, 3)

    def bending(axis, size, speed, phase):
        along, across, roll = (p.sway * w for w in waves(size, speed * p.frequency, phase))
        push = wind * (1 + along) + p.side_sway * (np.cross(UP, wind) * across + UP * C.bob * roll)
        return (np.cross(axis, push) + axis * p.twist * roll) / size**0.25

    vertex = rest = np.array([v.co for v in obj.data.vertices], float) @ TO_GODOT.T * unit
    place = (rest @ basis.T + origin) / p.gust_size
    fronts = (
        _dot(place, heading) * C.gust_rates + _dot(place, np.cross(UP, heading)) * C.gust_slants
    )
    hertz = np.multiply(C.gust_rates, p.gust_speed / p.gust_size)
    gust = _dot(np.sin(2 * np.pi * fronts - angles(hertz)), C.gust_shares)
    strength = p.wind_strength * np.maximum(0, 1 + p.gust_strength * gust)
    spread = origin * p.phase_spread
    start = spread @ C.plant_phase + C.row_bend * np.sin(spread @ C.row_phase)
    start += _normalized(basis[:, 0]) @ C.heading_phase

    part, going = np.zeros(len(vertex), int), np.ones((len(vertex), 1), bool)
    for loop, uv in zip(obj.data.loops, obj.data.uv_layers[about["uv_layer"]].uv, strict=True):
        row, column = int((1 - uv.vector.y) * about["height"]), int(uv.vector.x * about["width"])
        part[loop.vertex_index] = row * about["width"] + column
    for _ in range(32):
        pivot, axis, kind = pivots[part], axes[part], owns[part, 3].astype(int)
        span, bend, flutter, _ = np.hsplit(owns[part], 4)
        size = np.clip(span * scale, C.smallest, C.largest)
        phase = start + _dot(pivot, C.part_phase) / span + _dot(axis, C.axis_phase)
        along, upward, roll = waves(size, p.flutter_frequency, phase)
        turn = bending(axis, size, speeds[kind], phase) * bend * bends[kind]
        turn += (np.cross(axis, wind * along + UP * upward) + axis * roll) * flutter * p.flutter
        reach = np.clip(_dot(rest - pivot, axis) / span, 0, 1)
        vertex = _turned(vertex, pivot, turn * strength * reach * going)
        going &= kind[:, None] > 0
        part = np.where(kind > 0, parents[part], part)
    foot, height, share = pivots[part], plants[part, :1], plants[part, 1:2]
    size = np.clip(height * scale, C.smallest, C.largest)
    turn = bending(UP, size, p.trunk_speed, start + _dot(foot, C.plant_phase) / height)
    reach = np.clip(_dot(rest - foot, UP) / height, 0, 1)
    return _turned(vertex, foot, turn * share * p.trunk_bend * strength * reach * ~going) @ TO_GODOT
