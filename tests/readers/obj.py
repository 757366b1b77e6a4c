"""Wavefront OBJ and MTL."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np


class Face(NamedTuple):
    positions: np.ndarray
    uvs: np.ndarray | None
    normals: np.ndarray | None
    material: str | None
    owner: str | None
    group: str | None
    smoothing: str | None


@dataclass
class Obj:
    rows: dict = field(default_factory=lambda: defaultdict(list))  # the words after each keyword
    faces: list = field(default_factory=list)

    def numbers(self, keyword):
        return np.array(self.rows[keyword], dtype=np.float64)

    def names(self, keyword):
        return [" ".join(words) for words in self.rows[keyword]]

    @property
    def positions(self):
        return self.numbers("v")[:, :3]


def read_obj(path):
    obj = Obj()
    state = dict.fromkeys(("usemtl", "o", "g", "s"))
    for line in path.read_bytes().decode("utf-8").split("\n"):
        keyword, *words = line.split() or ["#"]
        if keyword.startswith("#"):
            continue
        assert keyword in ("v", "vt", "vn", "f", "l", "mtllib", *state), line
        assert words, f"{keyword} has no argument"
        obj.rows[keyword].append(words)
        if keyword in state:
            state[keyword] = " ".join(words)
        elif keyword == "f":
            corners = [[*word.split("/"), "", ""] for word in words]
            columns = (
                _look_up(obj.rows[kind], corners, i) for i, kind in enumerate(("v", "vt", "vn"))
            )
            positions, uvs, normals = columns
            obj.faces.append(Face(positions[:, :3], uvs, normals, *state.values()))
    return obj


def _look_up(rows, corners, column):
    if not corners[0][column]:
        return None
    indices = [int(corner[column]) for corner in corners]
    assert all(1 <= index <= len(rows) for index in indices), "an index points at no earlier line"
    return np.array([rows[index - 1] for index in indices], dtype=np.float64)


def read_mtl(path):
    """{material: {keyword: the rest of its line}}"""
    materials = {}
    for line in path.read_text("utf-8").splitlines():
        keyword, _, rest = line.partition(" ")
        if keyword == "newmtl":
            assert rest not in materials
            current = materials[rest] = {}
        elif keyword and not keyword.startswith("#"):
            current[keyword] = rest
    return materials


def face_normal(face):
    points = face.positions - face.positions[0]
    area = np.cross(points, np.roll(points, -1, axis=0)).sum(axis=0)
    return area / np.linalg.norm(area)
