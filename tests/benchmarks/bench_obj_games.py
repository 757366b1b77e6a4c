"""export_obj with both face optimisers, beside Blender's own OBJ exporter, which has none."""

from functools import partial

import bpy
import numpy as np

import meshport
from tests.scenes import add_image, add_textured_material, noise, reset

from .measure import Result, empty_folder, extra_peak_memory, race
from .scenes import add_mesh

_SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def solid_world(quads, materials=20):
    """Rolling hills of whole cubes, each with a random one of the textures."""
    reset()
    cubes = -(-quads // 6)
    side = round((cubes / 20) ** 0.5)
    x, y, z = np.indices((side, side, 40)).reshape(3, -1)
    lowest = np.argsort(z - 4 * np.sin(x / 7) * np.cos(y / 9), kind="stable")[:cubes]
    places = np.stack([x, y, z], axis=1)[np.sort(lowest)]
    corners = np.indices((2, 2, 2)).reshape(3, -1).T
    faces = (8 * np.arange(cubes)[:, None, None] + _SIDES).reshape(-1, 4)
    uvs = np.tile([0, 0, 1, 0, 1, 1, 0, 1], len(faces))
    mesh = add_mesh((places[:, None] + corners).reshape(-1, 3), faces, uvs).data
    mesh.shade_flat()
    for index in range(materials):
        image = add_image(f"block_{index}", noise(16, 16, index))
        mesh.materials.append(add_textured_material(image.name, image))
    slots = np.repeat(np.random.default_rng(1).integers(0, materials, cubes), 6)
    mesh.polygons.foreach_set("material_index", slots.astype(np.int32))
    return len(faces)


def run(folder):
    def ours():
        return meshport.export_obj(folder / "ours.obj", remove_hidden_faces=True, merge_faces=True)

    def blenders():
        bpy.ops.wm.obj_export(filepath=str(folder / "blender.obj"))

    label = "a solid world of 500,000 quads"
    faces = solid_world(500_000)
    lost = 1 - ours().stats["faces"] / faces
    yield Result(
        f"{label}, faces lost",
        f"{lost:.1%}",
        "90%",
        lost >= 0.9,
        more_is_better=True,
        tolerance=0.01,
    )
    yield race(label, ours, blenders, 1, before=partial(empty_folder, folder))
    small = extra_peak_memory(ours)
    solid_world(2_000_000)
    ours()  # as for the smaller one, Blender has then computed its normals
    large = extra_peak_memory(ours)
    figure = f"{large / small:.1f}x ({small / 1e6:.0f} MB to {large / 1e6:.0f} MB)"
    yield Result("four times the faces, extra peak memory", figure, "under 5x", large < 5 * small)
