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

_NEVER_CUT = 48  # bytes of a long name, even to make room for a number
_VISITS_FOR_A_COPY = 1500  # of objects, which take as long as copying and renaming a mesh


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
        objects = _make_objects(scene, materials, made)
        rigs: dict[int, tuple[Any, list[str]]] = {}
        for node, obj in zip(scene.nodes, objects, strict=True):
            collection.objects.link(obj)
            for key, value in (node.properties or {}).items():
                obj[key] = value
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


def _make_objects(scene: Scene, materials: list[Any], made: list[Any]) -> list[Any]:
    """Returns an object for each node, with its mesh or an empty armature.

    Blender keeps its data sorted by name, and seeks a new one's place from the end. So they are
    made in that order.
    """
    order = sorted(range(len(scene.nodes)), key=lambda index: _name_order(scene.nodes[index]))
    nodes = [scene.nodes[index] for index in order]
    blanks = _blank_data(scene, nodes, materials, made)
    objects: list[Any] = [None] * len(nodes)
    for index, node, data in zip(order, nodes, blanks, strict=True):
        if node.mesh is not None and node.skeleton is None:
            fill_mesh(data, scene.meshes[node.mesh])
        objects[index] = bpy.data.objects.new(node.name, data)
        made.append(objects[index])
    return objects


def _name_order(node: Node) -> bytes:
    """Returns a key that is equal for names that may clash, so that the first keeps its name."""
    stem = node.name.partition(".")[0]
    return stem.encode(errors="replace")[:_NEVER_CUT].lower()


def _blank_data(
    scene: Scene, nodes: list[Node], materials: list[Any], made: list[Any]
) -> list[Any]:
    """Returns for each node an empty armature, an empty mesh with its materials, or None.

    Adding a slot visits every object in the file. Where that costs more than a copy does, meshes
    with the same slots are copied.
    """
    blanks: list[Any] = []
    latest: dict[tuple[int | None, ...], Any] = {}
    object_count = len(bpy.data.objects)
    for node in nodes:
        blank = None
        if node.skeleton is not None:
            made.append(blank := bpy.data.armatures.new(node.name))
        elif node.mesh is not None:
            name = scene.meshes[node.mesh].name
            earlier = latest.get(node.materials)
            if earlier and object_count * len(node.materials) > _VISITS_FOR_A_COPY:
                made.append(blank := earlier.copy())
                blank.name = name
            else:
                slots = [None if index is None else materials[index] for index in node.materials]
                made.append(blank := _blank_mesh(name, slots if any(slots) else []))
            latest[node.materials] = blank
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
