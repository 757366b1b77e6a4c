"""Builds a whole snapshot as objects."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import bpy
from mathutils import Matrix

from ...core.report import Report
from ...snapshot import Mesh, Node, Scene
from .armatures import add_bones
from .materials import build_image, build_material
from .meshes import add_weights, fill_mesh
from .sharing import shared_materials


class Built(NamedTuple):
    objects: list[Any]  # one for each node
    materials: list[Any]


def build(
    scene: Scene,
    pictures: Sequence[bytes | None] | None,
    report: Report,
    existing: Mapping[str, Any] | None = None,
) -> Built:
    """Builds the scene into the active collection, all of it or nothing.

    `pictures` are the PNG files. Without them, each image is loaded from its `source_path`, and
    the Blender materials in `existing` stand in for the scene's of those names.
    """
    collection = open_collection()
    with undone_on_failure() as made:
        if pictures is None:
            materials = shared_materials(scene, existing or {}, made, report)
        else:
            images = []
            for image, png in zip(scene.images, pictures, strict=True):
                images.append(build_image(image.name, png, report))
                made.append(images[-1])
            by_index = dict(enumerate(images))
            materials = [build_material(material, by_index) for material in scene.materials]
            made += materials
        objects: list[Any] = []
        rigs: dict[int, tuple[Any, list[str]]] = {}
        blanks = _blank_meshes(scene, materials, made)
        for node, blank in zip(scene.nodes, blanks, strict=True):
            data = blank if node.skeleton is None else bpy.data.armatures.new(node.name)
            if blank and node.mesh is not None:
                fill_mesh(blank, scene.meshes[node.mesh])
            obj = bpy.data.objects.new(node.name, data)
            made += [obj] if data is blank else [obj, data]
            collection.objects.link(obj)
            for key, value in (node.properties or {}).items():
                obj[key] = value
            objects.append(obj)
            _place(obj, node, scene, objects)
            if node.skeleton is not None:
                rigs[node.skeleton] = obj, add_bones(obj, scene.skeletons[node.skeleton])
            if node.skin and node.mesh is not None:
                bind(obj, scene.meshes[node.mesh], *rigs[node.skin.skeleton])
    return Built(objects, materials)


def build_mesh(mesh: Mesh, materials: Sequence[Any]) -> Any:
    data = _blank_mesh(mesh.name, materials)
    fill_mesh(data, mesh)
    return data


def bind(obj: Any, mesh: Mesh, armature: Any, bone_names: Sequence[str]) -> None:
    add_weights(obj, mesh, bone_names)
    obj.modifiers.new("Armature", "ARMATURE").object = armature


def open_collection() -> Any:
    """Returns the active collection, or the scene's if that one is linked from a library."""
    collection: Any = bpy.context.collection
    is_open = collection and not (collection.library or collection.override_library)
    return collection if is_open else bpy.context.scene.collection


@contextmanager
def undone_on_failure() -> Iterator[list[Any]]:
    made: list[Any] = []
    try:
        yield made
    except BaseException:
        bpy.data.batch_remove(made)
        raise


def _blank_mesh(name: str, materials: Sequence[Any]) -> Any:
    data = bpy.data.meshes.new(name)
    for material in materials:
        data.materials.append(material)
    return data


def _blank_meshes(scene: Scene, materials: list[Any], made: list[Any]) -> list[Any]:
    """Returns an empty mesh with its materials for each node that has a mesh, and otherwise None.

    Adding a slot visits every object in the file, so meshes with the same slots are copied.
    """
    blanks: list[Any] = []
    first: dict[tuple[int | None, ...], Any] = {}
    for node in scene.nodes:
        if node.mesh is None or node.skeleton is not None:
            blanks.append(None)
            continue
        name = scene.meshes[node.mesh].name
        if earlier := first.get(node.materials):
            made.append(blank := earlier.copy())
            blank.name = name
        else:
            slots = [None if index is None else materials[index] for index in node.materials]
            made.append(blank := _blank_mesh(name, slots if any(slots) else []))
            first[node.materials] = blank
        blanks.append(blank)
    return blanks


def _place(
    obj: bpy.types.Object, node: Node, scene: Scene, objects: list[bpy.types.Object]
) -> None:
    matrix = Matrix(node.matrix.tolist())
    if node.parent is not None:
        obj.parent = objects[node.parent]
        matrix = Matrix(scene.nodes[node.parent].matrix.tolist()).inverted_safe() @ matrix
    obj.matrix_basis = matrix
    if node.hidden:
        obj.hide_viewport = obj.hide_render = True
