"""Takes a .glb apart, into JSON and buffer and into objects."""

import json
import struct
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from .bake import MODEL_NODE


def read_glb(glb: bytes) -> tuple[dict[str, Any], bytes]:
    """Returns the document and the buffer of a file from Blender's exporter."""
    (size,) = struct.unpack_from("<I", glb, 12)
    return json.loads(glb[20 : 20 + size]), glb[28 + size :]


def split_nodes(glb: bytes) -> Iterator[tuple[str, Any, bytearray]]:
    """Yields each node's name, and the document and buffer that it would have had alone.

    The nodes must be plain meshes, without children or textures.
    """
    document, data = read_glb(glb)
    for node in document["nodes"]:
        yield node["name"], *_alone(document, data, node)


def _alone(document: dict[str, Any], data: bytes, node: dict[str, Any]) -> tuple[Any, bytearray]:
    lists: dict[str, list[Any]] = {"accessors": [], "bufferViews": [], "materials": []}
    places: dict[tuple[str, int], int] = {}

    def take(holder: dict[str, Any], key: str, kind: str) -> None:
        """Copies the item that `holder[key]` refers to, once, and refers to the copy."""
        old = holder[key]
        holder[key] = places.setdefault((kind, old), len(lists[kind]))
        if holder[key] == len(lists[kind]):
            lists[kind].append(dict(document[kind][old]))

    mesh = deepcopy(document["meshes"][node["mesh"]]) | {"name": MODEL_NODE}
    for primitive in mesh["primitives"]:
        for name in primitive["attributes"]:
            take(primitive["attributes"], name, "accessors")
        take(primitive, "indices", "accessors")
        if "material" in primitive:
            take(primitive, "material", "materials")
    for accessor in lists["accessors"]:
        take(accessor, "bufferView", "bufferViews")
    buffer = bytearray()
    for view in lists["bufferViews"]:
        start, view["byteOffset"] = view.get("byteOffset", 0), len(buffer)
        buffer += data[start : start + view["byteLength"]] + bytes(-view["byteLength"] % 4)
    own = lists | {
        "scenes": [document["scenes"][0] | {"nodes": [0]}],
        "nodes": [node | {"mesh": 0, "name": MODEL_NODE}],
        "meshes": [mesh],
        "buffers": [{"byteLength": len(buffer)}],
    }
    return {
        key: own.get(key, value) for key, value in document.items() if own.get(key) != []
    }, buffer
