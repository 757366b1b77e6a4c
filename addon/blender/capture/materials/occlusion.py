"""Reads ambient occlusion, which Blender keeps in a group that no shader uses."""

from dataclasses import replace
from typing import Any

from ....snapshot import Input, Texture, UvTransform
from .expression import Value, walk
from .links import Socket
from .operations import texture_of
from .plain import plain_input
from .values import ValueReader

_GROUP_NAMES = "gltf material output", "gltf settings"  # the second is from before Blender 3.3


def read_occlusion(tree: Any, reader: ValueReader) -> Value | None:
    """Returns what is linked to the group that Blender's glTF importer and exporter use."""
    trees: list[tuple[Any, tuple[Any, ...]]] = [(tree, ())]
    seen = set()
    for own, groups in trees:
        for node in own.nodes[:]:
            inner = node.node_tree if node.type == "GROUP" else None
            if inner and inner.name.lower().startswith(_GROUP_NAMES):
                socket = node.inputs.get("Occlusion")
                if socket and (value := reader.linked(Socket(socket, groups))) is not None:
                    return value
            elif inner and inner not in seen:
                seen.add(inner)
                trees.append((inner, (*groups, node)))
    return None


def split_occlusion(values: dict[str, Value]) -> tuple[Input, Texture] | None:
    """Takes the occlusion out of the inputs if it is an image that needs a UV set of its own.

    Returns it as it lies on that set, and the texture that tells how to make the set.
    """
    plain = plain_input(values["occlusion"])
    if plain is None or (texture := plain.texture) is None or texture.wrap == "CLIP":
        return None
    others = [value for name, value in values.items() if name != "occlusion"]
    lays = {_lay(each) for each in map(texture_of, walk(others)) if each}
    if lays == {_lay(texture)} or not (lays or texture.uv_map):
        return None
    del values["occlusion"]
    return replace(plain, texture=replace(texture, uv_map="", transform=UvTransform())), texture


def _lay(texture: Texture) -> tuple[object, ...]:
    return texture.uv_map, texture.transform, texture.wrap
