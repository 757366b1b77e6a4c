"""How far each job is from its floor: the calls to Blender that it needs, and its bytes."""

from functools import partial

import bpy
import numpy as np

import meshport
from meshport.blender import arrays
from meshport.blender.build.meshes import fill_mesh
from meshport.blender.capture.rigs import vertex_groups
from meshport.blender.capture.scene import capture
from meshport.snapshot.request import CaptureRequest
from tests.scenes import reset
from tests.skins import encode, texels

from . import bench_pivot, scenes
from .measure import Result, alternate, empty_folder

NORMALS = {"POINT": "vertex_normals", "FACE": "polygon_normals", "CORNER": "corner_normals"}


def read_mesh(data, *, triangles=False, weights=False):
    attributes, corners = data.attributes, len(data.loops)
    arrays.floats(attributes["position"].data, "vector", 3 * len(data.vertices))
    arrays.integers(attributes[".corner_vert"], corners)
    arrays.fetch(data.polygons, "loop_start", np.empty(len(data.polygons), np.uint32))
    normals = getattr(data, NORMALS[data.normals_domain])
    arrays.floats(normals, "vector", 3 * len(normals))
    for layer in data.uv_layers[:]:
        arrays.floats(layer.uv, "vector", 2 * corners)
    if triangles:
        arrays.triangle_corners(data)
    if weights:
        vertex_groups(data)


def read_scene(**needs):
    depsgraph = bpy.context.evaluated_depsgraph_get()
    meshes = {}
    for item in depsgraph.object_instances:
        obj = item.object
        if obj.type == "MESH":
            meshes[obj.data] = obj.name, [slot.material for slot in obj.material_slots[:]]
    arrays.instance_matrices(depsgraph, len(depsgraph.object_instances), has_instances=False)
    for data in meshes:
        read_mesh(data, **needs)


def read_poses():
    """With the body hidden, so that no mesh is deformed."""
    read_scene(triangles=True, weights=True)
    scene, body = bpy.context.scene, bpy.data.objects["Body"]
    body.hide_viewport = True
    for frame in range(1, scene.frame_end + 1):
        scene.frame_set(frame)
        arrays.matrices(body.parent.pose.bones, "matrix")
    body.hide_viewport = False
    bpy.context.view_layer.update()


distinct_cubes = partial(scenes.cubes, linked=False, distinct=True)
obj = (meshport.export_obj, "out.obj", read_scene)
scene = (meshport.export_scene, "out.scene", partial(read_scene, triangles=True))
vmd = (meshport.export_vmd, "out.vmd", partial(read_scene, triangles=True, weights=True))
bake = (partial(meshport.bake_pivots, save_model=False), "out", read_scene)

EXPORTS = (
    ("OBJ, 500,000 block quads", scenes.block_quads, *obj),
    ("OBJ, 1,000,000 smooth triangles", scenes.smooth_triangles, *obj),
    ("OBJ, 5,000 cubes, no two alike", distinct_cubes, *obj),
    ("scene, 2,000 small objects", partial(distinct_cubes, 2000), *scene),
    ("scene, 60 bones and 250 frames", scenes.character, *scene[:2], read_poses),
    ("scene, 1,000,000 triangles", scenes.smooth_triangles, *scene),
    ("VMD, 100,000 skinned triangles", scenes.skinned_sheet, *vmd),
    ("pivot bake, 5,000 parts", partial(bench_pivot.grow_tree, 5000), *bake),
)


def distance(label, ours, floor, before):
    our_time, floor_time = alternate(ours, floor, rounds=3, before=before)
    times = f"{our_time * 1000:.0f} ms against {floor_time * 1000:.0f} ms"
    return Result(label, f"{our_time / floor_time:.1f}x the floor ({times})")


def export_distance(folder, label, build, export, name, read):
    def clear():
        empty_folder(folder)
        for mesh in [mesh for mesh in bpy.data.meshes if mesh.name.endswith("_merged")]:
            bpy.data.meshes.remove(mesh)
        bpy.context.view_layer.update()

    build()
    contents = [path.read_bytes() for path in export(folder / name).files]

    def floor():
        read()
        for number, data in enumerate(contents):
            (folder / str(number)).write_bytes(data)

    return distance(label, partial(export, folder / name), floor, clear)


def build_distance(label, ours, read):
    """The floor fills Blender's meshes from finished arrays."""
    reset()
    ours()
    meshes = capture(None, CaptureRequest(normals=False), meshport.Report())[0].meshes

    def floor():
        read()
        for mesh in meshes:
            fill_mesh(bpy.data.meshes.new(mesh.name), mesh)

    return distance(label, ours, floor, reset)


def run(folder):
    for case in EXPORTS:
        yield export_distance(folder, *case)
    path = folder / "world.obj"
    scenes.block_quads()
    meshport.export_obj(path)
    load = partial(meshport.import_obj, path)
    yield build_distance("import, 500,000 block quads", load, path.read_bytes)
    path = folder / "skin.png"
    path.write_bytes(encode(texels()))
    yield build_distance(
        "player",
        lambda: meshport.create_player(meshport.load_skin(path.read_bytes())),
        lambda: bpy.data.images.load(str(path)).size[0],
    )
