"""Exporting a .vmd, and reading it back in Blender's terms."""

import numpy as np

import meshport
from meshport.commands import inspect_file
from tests.blender.surfaces import assert_same_surfaces, visible_faces
from tests.readers.vmd import FROM_BLENDER, Model
from tests.scenes import scene_state

EXACT_UVS = "texcoord0 float\n"


def export(folder, objects=None, *, formats=None, **options):
    """(model, report) of an export that passes inspection and leaves Blender as it was.
    `formats` is the text of a config."""
    if formats is not None:
        options["config"] = folder / "config.txt"
        options["config"].write_text(formats)
    before = scene_state()
    report = meshport.export_vmd(folder / "model.vmd", objects, **options)
    assert scene_state() == before
    assert inspect_file(folder / "model.vmd").valid
    model = Model(folder / "model.vmd")
    _assert_within(model.corners().reshape(-1, 3), model.bounds)
    for mesh in model.meshes:
        for primitive in mesh.primitives:
            _assert_within(primitive.values["position"], mesh.bounds)
    return model, report


def _assert_within(points, bounds):
    assert np.allclose(points.clip(*bounds), points, rtol=0, atol=1e-5 * np.abs(bounds).max())


def codes(report):
    return {notice.code for notice in report.warnings}


def to_blender(vectors):
    return vectors @ FROM_BLENDER[:3, :3]


def drawn_faces(model, pose=None):
    """In the form of visible_faces(triangles=True). What a mesh lacks is zero."""
    faces = []
    for _, material, corners in model.surfaces(pose):
        points = corners["position"]
        uvs = corners.get("texcoord0", np.zeros_like(points[..., :2]) + np.array([0, 1]))
        normals = corners.get("normal", np.zeros_like(points))
        columns = to_blender(points), uvs[..., :1], 1 - uvs[..., 1:], to_blender(normals)
        faces += [(face, material.name) for face in np.concatenate(columns, axis=2)[:, ::-1]]
    return faces


def assert_shows(model, faces=None, pose=None, **tolerances):
    """The model draws these faces, or else all that Blender shows. Export it with EXACT_UVS."""
    faces = visible_faces(triangles=True) if faces is None else faces
    drawn = [(corners, name.replace(" ", "_")) for corners, name in drawn_faces(model, pose)]
    assert_same_surfaces(faces, drawn, **tolerances)
