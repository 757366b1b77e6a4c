"""Ordinary OBJ files, tidy or not, load as they do in Blender's own importer."""

import bpy
import numpy as np
import pytest

import meshport
from tests.files import codes

POINTS = "v 0 0 0\nv 2 0 0\nv 0 3 0\nv 2 3 1\n"
SOUND = POINTS + "f 1 2 3\n"
SPLINE = "cstype bspline\ndeg {}\ncurv 0.0 1.0 {}\nparm u {}\nend\n"
SHAPE, SURFACE = ["BROKEN_GEOMETRY"], ["BROKEN_ATTRIBUTES"]
FILES = {
    "building in mm": ("v 0 0 0\nv 24000 0 0\nv 24000 9000 0\nv 0 9000 0\nf 1 2 3 4\n", []),
    "far part in mm": ("v 20000 0 0\nv 20040 0 0\nv 20040 12 0\nf 1 2 3\n", []),
    "fine scan": ("v 50000.31 0.2 0\nv 50000.72 0.1 0.3\nv 50000.5 0.7 0.1\nf 1 2 3\n", []),
    "planet": ("v 3e9 0 0\nv 0 3e9 0\nv 0 0 3e9\nf 1 2 3\n", []),
    "points": (POINTS, []),
    "p lines": (POINTS + "p 1 2 3 4\n", ["UNKNOWN_LINES"]),
    "normals that are not there": (POINTS + "f 1//1 2//2 3//3\n", SURFACE),
    "UVs that are not there": (POINTS + "f 1/1 2/2 3/3\n", SURFACE),
    "zeros for none": (POINTS + "f 1/0/0 2/0/0 3/0/0\n", SURFACE),
    "nan normal": (POINTS + "vn nan -nan(ind) nan\nf 1//1 2//1 3//1\n", SURFACE),
    "Windows nan": (POINTS + "vt -1.#IND00 1.#QNAN0\nf 1/1 2/1 3/1\n", SURFACE),
    "empty vt": (SOUND + "vt \n", SURFACE),
    "word after a vertex": (POINTS + "v 5 5 5 top\nf 1 2 5\n", SURFACE),
    # Blender 4 zeroes the one coordinate, and Blender 5 the whole vertex.
    "nan vertex": (POINTS + "v 0 nan 0\nf 2 3 5\n", SHAPE),
    "two coordinates": (POINTS + "v 7 1\nf 1 2 5\n", SHAPE),
    "fixed columns": (POINTS + "v 7.0-1.5-2.5\nf 1 2 5\n", SHAPE),
    "missing vertex": (SOUND + "f 1 2 9\nf 0 1 2\nf 2 4 3\n", SHAPE),
    "cut short": (SOUND + "f 2", SHAPE),
    "paint": (SOUND + "#MRGB ffff0000ff00ff00\n#MRGB ff0000ffff808080\nf 2 4 3\n", []),
    "curve": (POINTS + SPLINE.format(3, "-4 -3 -2 -1", "0 0 0 0 1 1 1 1"), []),
    "curve and mesh": (SOUND + "o wire\n" + SPLINE.format(2, "1 2 4", "0 0 0 1 1 1"), []),
}


def contents():
    """Returns the corners of all faces, or else the points, and the colours. Empties the scene."""
    bpy.context.view_layer.update()
    points, colors = [], []
    for obj in sorted(bpy.data.objects, key=lambda obj: obj.type):
        if obj.type == "CURVE":
            (spline,) = obj.data.splines
            own = [point.co.xyz for point in spline.points]
            colors.append((spline.order_u, spline.use_endpoint_u, spline.use_cyclic_u, 0))
        else:
            used = [loop.vertex_index for loop in obj.data.loops] or range(len(obj.data.vertices))
            own = [obj.data.vertices[index].co for index in used]
            colors += [each.color[:] for layer in obj.data.color_attributes for each in layer.data]
        points += [obj.matrix_world @ point for point in own]
    bpy.data.batch_remove(bpy.data.objects)
    return np.array(points), np.array(colors)


@pytest.mark.parametrize("name", FILES)
def test_it_loads_as_in_blender(name, tmp_path):
    text, warnings = FILES[name]
    path = tmp_path / "model.obj"
    path.write_text(text)
    bpy.ops.wm.obj_import(filepath=str(path))
    their_points, their_colors = contents()
    report = meshport.import_obj(path)
    assert (codes(report), "header" in report.stats) == (warnings, False)
    points, colors = contents()
    assert len(points)
    np.testing.assert_allclose(points, their_points, atol=1e-6 * np.abs(points).max())
    np.testing.assert_allclose(colors, their_colors, atol=1e-3)
