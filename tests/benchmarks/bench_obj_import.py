"""import_obj beside Blender's own OBJ importer, on files that Blender wrote."""

import bpy  # which makes bmesh importable

# isort: split
import bmesh
import numpy as np

import meshport

from . import scenes
from .measure import race


def bent_normals():
    """The file's normals then differ from the computed ones, and must be stored."""
    mesh = scenes.smooth_triangles().data
    normals = np.random.default_rng(1).normal((0, 0, 4), size=(len(mesh.vertices), 3))
    mesh.normals_split_custom_set_from_vertices(normals / np.linalg.norm(normals, axis=1)[:, None])


def blocks_with_bent_normals():
    """As in a Mineways world, where about one corner in 70 has a normal of its own."""
    mesh = scenes.block_quads().data
    normals = np.empty((len(mesh.loops), 3), np.float32)
    mesh.corner_normals.foreach_get("vector", normals.ravel())
    normals.reshape(-1, 4, 3)[::70] += 0.3
    mesh.normals_split_custom_set(normals / np.linalg.norm(normals, axis=1)[:, None])


def blocks_with_overlays():
    obj = scenes.block_quads()
    copy = bmesh.new()
    copy.from_mesh(obj.data)
    bmesh.ops.duplicate(copy, geom=list(copy.faces)[::10])
    copy.to_mesh(obj.data)
    copy.free()


def tiny_objects():
    """Cubes with UVs, no two alike, in ten materials."""
    cube = bmesh.new()
    cube.loops.layers.uv.new()
    bmesh.ops.create_cube(cube, size=1, calc_uvs=True)
    materials = [bpy.data.materials.new(f"Material {index}") for index in range(10)]
    meshes = [bpy.data.meshes.new(f"Cube {index}") for index in range(6000)]
    for index, mesh in enumerate(meshes):
        cube.to_mesh(mesh)
        mesh.materials.append(materials[index % 10])
    cube.free()
    for index, mesh in enumerate(meshes):
        obj = bpy.data.objects.new(mesh.name, mesh)
        obj.location, obj.scale.z = (index % 80 * 2, index // 80 * 2, 0), 1 + index / 6000
        bpy.context.scene.collection.objects.link(obj)


WORLDS = (
    ("a world of 500,000 block quads", scenes.block_quads),
    ("a world of 500,000 block quads, 1 in 10 with an overlay", blocks_with_overlays),
)
CASES = (
    ("500,000 block quads, 100 materials", scenes.block_quads, 2.5),
    ("500,000 block quads, 1 in 70 with custom normals", blocks_with_bent_normals, 2.5),
    ("1,000,000 smooth triangles with UVs", scenes.smooth_triangles, 1.5),
    ("1,000,000 smooth triangles with custom normals", bent_normals, None),
    ("6,000 tiny objects", tiny_objects, 1),
)


def run(folder):
    path = folder / "model.obj"

    def ours():
        meshport.import_obj(path)
        bpy.context.view_layer.update()  # as any operator does

    def blenders():
        bpy.ops.wm.obj_import(filepath=str(path))

    for label, build, target in CASES:
        scenes.reset()
        build()
        bpy.ops.wm.obj_export(filepath=str(path))
        yield race(label, ours, blenders, target, rounds=5, before=scenes.reset)

    # Only a file with a header is searched for overlaps.
    for label, build in WORLDS:
        scenes.reset()
        build()
        meshport.export_obj(path)
        yield race(label, ours, blenders, 2.5, rounds=5, before=scenes.reset)
