"""A paved corner with crates, a waving banner, lights and a camera."""

import math
from typing import Any

import bpy
import numpy as np

from ...core.arrays import F64
from .parts import new_image, new_material, new_object, principled

_SIDE = 128  # of the textures
_BONES = 4
_ROWS = 16  # of the banner's quads


def build_garden(*, normal_maps: bool = True) -> None:
    _add_paving(normal_maps)
    crate = _box("Crate", 1.0, 1.0)
    crate.materials.append(new_material("Wood", new_image("wood", _planks()), closest=False))
    first = new_object("Crate", crate, (1.4, 1.2, 0))
    new_object("Crate Beside", crate, (0.2, 1.7, 0)).rotation_euler.z = 0.3
    top = new_object("Crate On Top", crate, (-0.2, 0.1, 1))
    top.parent, top.scale, top.rotation_euler.z = first, (0.7, 0.7, 0.7), 0.6
    _add_banner()

    sun = new_object("Sun", bpy.data.lights.new("Sun", "SUN"), (3, -3, 6))
    sun.rotation_euler = (0.8, 0, 0.5)
    new_object("Lamp", bpy.data.lights.new("Lamp", "POINT"), (-1, -1, 2))
    camera = new_object("Camera", bpy.data.cameras.new("Camera"), (5, -8, 4.5))
    camera.rotation_euler = (1.2, 0, 0.56)
    bpy.context.scene.camera = camera


def add_marble_plinth() -> None:
    """Adds a block with a procedural material and no UV map, which an export has to bake."""
    material = new_material("Marble", None)
    tree: Any = material.node_tree
    place, veins, ramp = (
        tree.nodes.new(f"ShaderNode{kind}") for kind in ("TexCoord", "TexWave", "ValToRGB")
    )
    veins.bands_direction = "DIAGONAL"
    for name, value in {"Scale": 1.2, "Distortion": 9, "Detail": 4, "Detail Scale": 1.5}.items():
        veins.inputs[name].default_value = value
    dark, light = ramp.color_ramp.elements
    dark.color, light.color, light.position = (0.05, 0.16, 0.14, 1), (0.8, 0.82, 0.76, 1), 0.4
    tree.links.new(place.outputs["Object"], veins.inputs["Vector"])
    tree.links.new(veins.outputs["Color"], ramp.inputs[0])
    tree.links.new(ramp.outputs["Color"], principled(material).inputs["Base Color"])
    block = _box("Plinth", 0.6, 0.9)
    block.uv_layers.remove(block.uv_layers[0])
    block.materials.append(material)
    new_object("Plinth", block, (1.2, -1.2, 0))


def _box(name: str, width: float, height: float) -> Any:
    """Makes a box that stands on its origin, with the whole texture on each side."""
    corners = [
        (((i >> 2) - 0.5) * width, ((i >> 1 & 1) - 0.5) * width, (i & 1) * height) for i in range(8)
    ]
    sides = [(2, 0, 1, 3), (4, 6, 7, 5), (0, 4, 5, 1), (6, 2, 3, 7), (0, 2, 6, 4), (1, 5, 7, 3)]
    mesh: Any = bpy.data.meshes.new(name)
    mesh.from_pydata(corners, [], sides)
    mesh.uv_layers.new().uv.foreach_set("vector", [0, 0, 1, 0, 1, 1, 0, 1] * 6)
    return mesh


def _opaque(color: F64) -> F64:
    return np.dstack([color, np.ones(color.shape[:2])])


def _planks() -> F64:
    y, x = np.mgrid[:_SIDE, :_SIDE] / _SIDE
    grain = 0.9 + 0.1 * np.sin(150 * y + 3 * np.sin(9 * x + 20 * y))
    frame = np.maximum(abs(x - 0.5), abs(y - 0.5)) > 0.4
    shade = grain * np.where(frame, 0.7, np.where(y * 5 % 1 < 0.08, 0.5, 1.0))
    return _opaque(shade[..., None] * (0.72, 0.52, 0.3))


def _add_paving(normal_maps: bool) -> None:
    y, x = np.mgrid[:_SIDE, :_SIDE] * 8 / _SIDE
    from_joint = 0.5 - np.maximum(abs(y % 1 - 0.5), abs((x + y // 1 / 2) % 1 - 0.5))
    height = np.minimum(from_joint * 8, 1)
    slope_y, slope_x = np.gradient(height)
    normals = np.dstack([-slope_x, -slope_y, np.ones_like(height)])
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    color = _opaque((0.4 + 0.6 * height)[..., None] * (0.62, 0.64, 0.6))
    material = new_material("Paving", new_image("paving", color), closest=False)
    slab = _box("Paving", 5.0, 0.2)
    slab.materials.append(material)
    new_object("Paving", slab, (0, 0, -0.2))
    if not normal_maps:
        return

    tree: Any = material.node_tree
    texture, bumps = tree.nodes.new("ShaderNodeTexImage"), tree.nodes.new("ShaderNodeNormalMap")
    texture.image = new_image("paving_normal", _opaque(normals / 2 + 0.5), is_data=True)
    tree.links.new(texture.outputs["Color"], bumps.inputs["Color"])
    tree.links.new(bumps.outputs["Normal"], principled(material).inputs["Normal"])


def _add_banner() -> None:
    rig: Any = new_object("Banner Rig", bpy.data.armatures.new("Banner Rig"), (-1.3, 0.3, 0))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    parent = None
    for level in range(_BONES):
        bone = rig.data.edit_bones.new(f"Bone {level}")
        bone.head, bone.tail, bone.parent = (0, 0, 0.7 * level), (0, 0, 0.7 * (level + 1)), parent
        parent = bone
    bpy.ops.object.mode_set(mode="OBJECT")
    for level, bone in enumerate(rig.pose.bones[1:]):
        bone.rotation_mode = "XYZ"
        for frame in range(0, 49, 6):
            bone.rotation_euler.x = 0.3 * math.sin(math.tau * frame / 48 - level)
            bone.keyframe_insert("rotation_euler", frame=frame)
    rig.animation_data.action.name = "Wave"

    uvs = [(u, row / _ROWS) for row in range(_ROWS + 1) for u in (0, 1)]
    faces = [(i, i + 1, i + 3, i + 2) for i in range(0, 2 * _ROWS, 2)]
    mesh: Any = bpy.data.meshes.new("Banner")
    mesh.from_pydata([(u - 0.5, 0, 0.7 * _BONES * v) for u, v in uvs], [], faces)
    mesh.uv_layers.new().uv.foreach_set("vector", [c for f in faces for i in f for c in uvs[i]])
    mesh.shade_smooth()
    image = new_image("banner", _cloth())
    mesh.materials.append(new_material("Cloth", image, cut_out=True, closest=False))
    banner: Any = new_object("Banner", mesh)
    banner.parent = banner.modifiers.new("Armature", "ARMATURE").object = rig
    for level in range(_BONES):
        group = banner.vertex_groups.new(name=f"Bone {level}")
        for vertex, (_, v) in enumerate(uvs):
            if (weight := 1 - abs(_BONES * v - 0.5 - level)) > 0:
                group.add([vertex], weight, "REPLACE")


def _cloth() -> F64:
    y, x = np.mgrid[:_SIDE, :_SIDE] / _SIDE
    chevron = (4 * y + 2 * abs(x - 0.5)) % 1 < 0.3
    cloth = _opaque(np.where(chevron[..., None], (0.95, 0.8, 0.3), (0.7, 0.12, 0.15)))
    cloth[..., 3] = y < 0.82 + 0.36 * abs(x - 0.5)
    return cloth
