"""Calls parts of the C core that have no binding: display lists and a game's poses."""

import ctypes
import subprocess
import sys
from contextlib import contextmanager
from ctypes import POINTER, Structure, byref, c_bool, c_float, c_size_t, c_void_p
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pytest

from meshport import _native
from meshport.features.gamecube.format import preview

NATIVE = Path(__file__).parents[2] / "native"
SOURCES = [
    Path(__file__).with_suffix(".c"),
    NATIVE / "runtime/vmd.c",
    *(NATIVE / f"base/{name}.c" for name in ("buffer", "status", "weld")),
    *(NATIVE / f"gamecube/{name}.c" for name in ("batches", "display_list", "preview", "strips")),
    *NATIVE.glob("gamecube/recorder/*.c"),
]


class Transform(NamedTuple):
    """A node's place in its parent. A part that is None stays as it is."""

    translation: tuple | None = None
    rotation: tuple | None = None  # x y z w
    scale: tuple | None = None


@dataclass(frozen=True)
class Frame(preview.Frame):
    pose: dict = field(default_factory=dict)  # A Transform by node name, set after the clips.


class DisplayList(NamedTuple):
    data: bytes
    vertices_sent: int
    batches: int
    matrix_loads: int


class Buffer(Structure):
    """mp_buffer."""

    _fields_ = (("data", c_void_p), ("size", c_size_t), ("capacity", c_size_t), ("failed", c_bool))

    def take(self):
        data = ctypes.string_at(self.data, self.size)
        library().free_buffer(byref(self))
        return data


class Geometry(Structure):
    """mp_gx_geometry."""

    _fields_ = (
        ("triangles", c_void_p),
        ("triangle_count", c_size_t),
        ("vertex_count", c_size_t),
        ("vertices", c_void_p),
        ("stride", c_size_t),
        ("envelopes", c_void_p),
        ("has_normals", c_bool),
    )


@cache
def library():
    if sys.platform != "linux":
        pytest.skip("compiles the core's source with Linux's tools")
    with TemporaryDirectory() as folder:
        path = Path(folder) / "core_calls.so"
        flags = ["-std=c11", "-ffp-contract=off", "-shared", "-fPIC", f"-I{NATIVE}"]
        subprocess.run(["cc", *flags, *SOURCES, "-lm", "-o", path], check=True)
        loaded = ctypes.CDLL(str(path))
    loaded.open_game.restype = c_void_p
    loaded.play_clips.restype = POINTER(c_float)
    loaded.mp_status_code.restype = ctypes.c_char_p
    return loaded


def display_list(triangles, vertices, envelopes=None, has_normals=True):
    """Writes a display list. `vertices` has a row of bytes for each vertex."""
    triangles = np.ascontiguousarray(triangles, np.uint32)
    geometry = Geometry(triangles.ctypes.data, len(triangles), len(vertices), vertices.ctypes.data)
    geometry.stride, geometry.has_normals = vertices.shape[1], has_normals
    if envelopes is not None:
        envelopes = np.ascontiguousarray(envelopes, np.uint16)
        geometry.envelopes = envelopes.ctypes.data
    out, stats = Buffer(), (c_size_t * 3)()
    status = library().mp_gx_write_display_list(byref(out), stats, byref(geometry))
    data = out.take()
    if status:
        raise ValueError(library().mp_status_code(status).decode())
    return DisplayList(data, *stats)


def perspective(vertical_angle, near, far):
    """Returns a projection with GX's depths, from -1 (near) to 0 (far)."""
    zoom = 1 / np.tan(vertical_angle / 2)
    matrix = np.diag([zoom * preview.HEIGHT / preview.WIDTH, zoom, -near / (far - near), 0])
    matrix[2, 3], matrix[3, 2] = -far * near / (far - near), -1
    return matrix


def orthographic(height, near, far):
    """Returns a projection that shows `height` units from the screen's bottom to its top."""
    across = 2 / height * preview.HEIGHT / preview.WIDTH
    matrix = np.diag([across, 2 / height, -1 / (far - near), 1])
    matrix[2, 3] = -far / (far - near)
    return matrix


def pose_of(file, clips):
    """Returns each node's translation, rotation and scale, as the loader plays those clips."""
    return pose_of_rows(file, preview._Model(file, "model").rows(clips))


def pose_of_rows(file, rows):
    """Does as pose_of, for rows of (clip index, seconds, loop, weight)."""
    with _opened(file, []) as game:
        return _play(game, np.float32(rows), len(_native.describe_vmd(file).nodes)).copy()


def record_posed(file, frames):
    """Records a FIFO log as preview.record does, but poses nodes by hand as a game would."""
    model, frames, logs = preview._Model(file, "model"), [frames[0], *frames], []
    with _opened(file, logs) as game:
        for frame, following in zip(frames, [*frames[1:], frames[0]], strict=True):
            projection, view, _, suns, clips = preview._frame_arrays(frame, model)
            pose = _play(game, clips, len(model.contents.nodes))
            for name, transform in frame.pose.items():
                parts = np.split(pose[library().find_node(game, name.encode())], [3, 7])
                for part, values in zip(parts, transform, strict=True):
                    part[:] = part if values is None else values
            background = bytes(following.background)
            library().draw_frame(game, projection.ctypes, view.ctypes, suns.ctypes, background)
    return logs[0]


@contextmanager
def _opened(file, logs):
    """Yields the loaded model. Afterwards, appends what was drawn to `logs`."""
    game = c_void_p(library().open_game(file, c_size_t(len(file))))
    assert game, "the loader refuses the file"
    try:
        yield game
    finally:
        log = Buffer()
        library().close_game(game, byref(log))
        logs.append(log.take())


def _play(game, rows, node_count):
    pose = library().play_clips(game, rows.ctypes, c_size_t(len(rows)))
    return np.ctypeslib.as_array(pose, (node_count, 10))
