"""The scenes that are timed. Each replaces the open one."""

import re

import bpy
import numpy as np
from PIL import Image

import meshport
from tests.scenes import (
    add_action,
    add_cube,
    add_image,
    add_material,
    add_primitive,
    add_rig,
    add_textured_material,
    bind,
    link,
    noise,
    reset,
)


def add_mesh(positions, faces, uvs):
    mesh = bpy.data.meshes.new("Mesh")
    mesh.vertices.add(len(positions))
    mesh.vertices.foreach_set("co", positions.astype(np.float32).ravel())
    mesh.loops.add(faces.size)
    mesh.loops.foreach_set("vertex_index", faces.astype(np.int32).ravel())
    mesh.polygons.add(len(faces))
    mesh.polygons.foreach_set("loop_start", np.arange(0, faces.size, faces.shape[1], np.uint32))
    mesh.update(calc_edges=True)
    mesh.uv_layers.new().uv.foreach_set("vector", uvs.astype(np.float32).ravel())
    return link("Mesh", mesh)


def block_quads(quads=500_000, materials=100):
    """Whole cubes scattered over a hilly field, each of a random material."""
    reset()
    random = np.random.default_rng(1)
    cubes = -(-quads // 6)
    side = int(np.ceil(np.sqrt(cubes)))
    x, y = np.divmod(np.arange(cubes), side)
    places = np.stack([2 * x - side, 2 * y - side, random.integers(0, 64, cubes)], axis=1)
    corners = np.array([(i >> 2, i >> 1 & 1, i & 1) for i in range(8)])
    sides = np.array(
        [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    )
    faces = (8 * np.arange(cubes)[:, None, None] + sides).reshape(-1, 4)[:quads]
    uvs = np.tile([0, 0, 1, 0, 1, 1, 0, 1], quads)
    obj = add_mesh((places[:, None] + corners).reshape(-1, 3), faces, uvs)
    obj.data.shade_flat()
    for index in range(materials):
        obj.data.materials.append(add_material(f"block_{index}"))
    slots = np.repeat(random.integers(0, materials, cubes), 6)[:quads]
    obj.data.polygons.foreach_set("material_index", slots.astype(np.int32))
    return obj


def tiled_world(sample, folder, faces=500_000):
    """Copies of a Mineways export side by side, imported with an object for each block type.

    The sample has no MTL, so each of its materials gets a PNG file of noise, of a block's size.
    """
    reset()
    text = sample.read_text()
    head, body = text[: text.index("\nv ") + 1], text[text.index("\ng ") + 1 :]
    positions = np.array(re.findall(r"(?m)^v (\S+) (\S+) (\S+)", text), float)
    copies = -(-faces // body.count("\nf "))
    places = np.divmod(np.arange(copies), int(np.ceil(np.sqrt(copies))))
    shifts = np.insert(places, 1, 0, axis=0).T * np.ceil(np.ptp(positions, axis=0))
    parts = re.split(r"(?<= )(\d+)(?=/)", body)  # every second one is the number of a vertex
    vertices = np.array(parts[1::2], int)
    path = folder / sample.name
    with path.open("w") as file:
        file.write(head)
        np.savetxt(file, (shifts[:, None] + positions).reshape(-1, 3), "v %.9g %.9g %.9g")
        for copy in range(copies):
            parts[1::2] = map(str, (vertices + copy * len(positions)).tolist())
            file.write("".join(parts))
    with path.with_suffix(".mtl").open("w") as file:
        for seed, name in enumerate(sorted(set(re.findall(r"(?m)^usemtl (\S+)", body)))):
            Image.fromarray(noise(16, 16, seed)).save(folder / f"{name}.png")
            file.write(f"newmtl {name}\nmap_Kd {name}.png\n")
    meshport.import_obj(path)


def smooth_triangles(triangles=1_000_000):
    """A rippled sheet, on which nearly every vertex has a normal and a UV of its own."""
    reset()
    side = int(np.ceil(np.sqrt(triangles / 2))) + 1
    u, v = (axis.ravel() for axis in np.meshgrid(*[np.linspace(0, 1, side)] * 2))
    height = np.sin(37 * u + 5 * v * v) * np.cos(29 * v + 3 * u) * 0.4
    cells = np.arange(side * side).reshape(side, side)[:-1, :-1].ravel()
    faces = cells[:, None] + [0, 1, side + 1, 0, side + 1, side]
    faces = faces.reshape(-1, 3)[:triangles]
    uvs = np.stack([u, v], axis=1)[faces]
    obj = add_mesh(np.stack([20 * u - 10, 20 * v - 10, height], axis=1), faces, uvs)
    obj.data.shade_smooth()
    return obj


def cubes(count=5000, *, linked, distinct=False):
    reset()
    first = add_cube("Cube", materials=[add_material("Stone")])
    for index in range(1, count):
        obj = link(f"Cube{index}", first.data if linked else first.data.copy())
        obj.location = (3 * (index % 71), 3 * (index // 71), 0.37 * (index % 7))
        if distinct:
            obj.data.vertices[0].co.z -= index / count


def character(bones=60, frames=250):
    """A sphere of 2,000 vertices with four weights each, on limbs of six bones that all move."""
    reset()
    rig = add_rig(parents=[None, *(0 if i % 6 == 0 else i - 1 for i in range(1, bones))])
    body = add_primitive("uv_sphere", "Body", arguments={"segments": 64, "ring_count": 32})
    bind(body, rig, influences=4).parent = rig
    add_action(rig, "Dance", rig.pose.bones.keys(), [*range(1, frames, 10), frames])
    bpy.context.scene.frame_end = frames


def textured_cubes(folder, count=20, side=4096):
    """Each has an image of its own, which is a file in `folder` that Blender has not read yet."""
    reset()
    random = np.random.default_rng(1)
    for index in range(count):
        path = folder / f"image{index}.jpg"
        coarse = random.integers(0, 256, (side // 16, side // 16, 3), np.uint8)
        Image.fromarray(coarse).resize((side, side), Image.Resampling.BILINEAR).save(path)
        material = add_textured_material(path.stem, bpy.data.images.load(str(path)))
        add_cube(path.stem, materials=[material], location=(2 * index, 0, 0))


def skinned_sheet(triangles=100_000, side=8):
    """A textured sheet on a square of bones. Each vertex blends the four around it."""
    sheet = smooth_triangles(triangles)
    sheet.data.materials.append(add_textured_material("Skin", add_image("Skin", noise(64, 64))))
    rig = add_rig(parents=[None, *range(side * side - 1)])
    groups = [sheet.vertex_groups.new(name=bone.name) for bone in rig.data.bones]
    for vertex in sheet.data.vertices:
        (x, u), (y, v) = (divmod((side - 1) * (c + 10) / 20.001, 1) for c in vertex.co.xy)
        for step, weight in zip(
            (0, 1, side, side + 1), np.outer((1 - v, v), (1 - u, u)).flat, strict=True
        ):
            groups[int(y * side + x) + step].add([vertex.index], weight, "REPLACE")
    sheet.modifiers.new("Deform", "ARMATURE").object = sheet.parent = rig
