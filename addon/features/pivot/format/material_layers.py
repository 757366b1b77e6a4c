"""Gives a merged mesh the UVs and colours that its materials need in Godot's shaders."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ....core.names import unique_names
from ....snapshot import Material, Mesh, Scene
from .merge import MAX_LAYERS

_LAYER = "Material"


def has_vertex_colors(material: Material) -> bool:
    return any(value.vertex_color for value in material.inputs())


def needs_own_layers(scene: Scene) -> bool:
    """Tells whether a material may need more than the first UV map, as it stands."""
    maps = {texture.uv_map for material in scene.materials for texture in material.textures()}
    if maps and (any(maps) or any(len(mesh.uv_names) > 1 for mesh in scene.meshes)):
        return True
    return any(map(has_vertex_colors, scene.materials))


def with_named_layers(scene: Scene) -> Scene:
    """Names each mesh's first UV set and colour set, which its materials use, for a merge."""

    def named(mesh: Mesh) -> Mesh:
        uvs, colors = (_LAYER,) * len(mesh.uv_sets), (_LAYER,) * len(mesh.color_sets)
        return replace(mesh, uv_names=uvs, color_names=colors, main_uv_name="".join(uvs))

    return replace(scene, meshes=tuple(map(named, scene.meshes)))


def with_material_layers(mesh: Mesh, shaded: Mesh, materials: list[Material | None]) -> Mesh:
    """Returns `mesh` with the slots, the first UV set and the colours of `shaded`.

    Both are merges of the same parts. Faces keep their own UVs where their material has no texture.
    """

    def corners_where(flags: list[bool]) -> NDArray[np.bool_]:
        assert shaded.face_slots is not None
        return np.repeat(np.array(flags)[shaded.face_slots], np.diff(shaded.face_starts))[:, None]

    first, *others = mesh.uv_sets
    is_textured = corners_where([bool(each and each.textures()) for each in materials])
    first = first._replace(values=np.where(is_textured, shaded.uv_sets[0].values, first.values))
    mesh = replace(mesh, face_slots=shaded.face_slots, uv_sets=(first, *others))
    painted = [bool(each and has_vertex_colors(each)) for each in materials]
    if not (any(painted) and shaded.color_sets):
        return mesh
    paint = shaded.color_sets[0]
    paint = paint._replace(values=np.where(corners_where(painted), paint.values, np.float32(1)))
    name = unique_names([*mesh.color_names, _LAYER])[-1]
    return replace(
        mesh,
        color_sets=(paint, *mesh.color_sets)[:MAX_LAYERS],
        color_names=(name, *mesh.color_names)[:MAX_LAYERS],
    )
