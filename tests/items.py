"""Small items to read, and their faces back in the pixels that the files speak of."""

import base64
import io
import json
from typing import NamedTuple

import numpy as np
import pytest
from PIL import Image

from meshport import Error, Report
from meshport.features.player.format.items.reading import read_item
from meshport.snapshot import Material

SIDES = ("north", "east", "west", "south", "up", "down")


class Face(NamedTuple):
    points: np.ndarray
    uvs: np.ndarray  # from the top left, 0 to 1
    material: Material

    @property
    def normal(self):
        normal = np.cross(self.points, np.roll(self.points, -1, 0)).sum(0)
        return normal / np.linalg.norm(normal)

    def uv_at(self, point):
        (index,) = np.flatnonzero(np.abs(self.points - point).max(1) < 1e-4)
        return self.uvs[index]


def faces_of(model):
    faces = []
    for node in model.scene.nodes:
        if node.mesh is None:
            continue
        mesh = model.scene.meshes[node.mesh]
        points = mesh.positions[mesh.corner_vertices][:, [0, 2, 1]] * [-16.0, 16, 16]
        uvs = mesh.uv_sets[0].values * [1.0, -1] + [0, 1]
        for a, b, slot in zip(
            mesh.face_starts, mesh.face_starts[1:], mesh.face_slots, strict=False
        ):
            faces.append(Face(points[a:b], uvs[a:b], model.scene.materials[node.materials[slot]]))
    return faces


def points_of(model):
    return np.concatenate([face.points for face in faces_of(model)])


def volume(model):
    return (
        sum(np.linalg.det(face.points[[0, i, i + 1]]) for face in faces_of(model) for i in (1, 2))
        / 6
    )


def png(width=16, height=16, alpha=255):
    rgba = np.full((height, width, 4), 200, np.uint8)
    rgba[..., 3] = alpha
    stream = io.BytesIO()
    Image.fromarray(rgba).save(stream, "PNG")
    return stream.getvalue()


def embedded(data):
    return {"name": "paint", "source": "data:image/png;base64," + base64.b64encode(data).decode()}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return path


def box(start=(0, 0, 0), end=(4, 4, 4), texture=0, **more):
    faces = {side: {"uv": [0, 0, 16, 16], "texture": texture} for side in SIDES}
    return {"from": start, "to": end, "faces": faces, **more}


def write_project(folder, elements, textures=None, kind="free", **more):
    meta = {"format_version": "5.0", "model_format": kind}
    content = {"meta": meta, "elements": elements, "textures": textures or [embedded(png())]}
    return write(folder / "thing.bbmodel", content | more)


def read(path, warnings=()):
    report = Report()
    model = read_item(path, report)
    assert [warning.code for warning in report.warnings] == list(warnings)
    return model


def refusal(path):
    with pytest.raises(Error) as caught:
        read_item(path, Report())
    return caught.value
