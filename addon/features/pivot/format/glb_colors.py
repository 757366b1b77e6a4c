"""Mends a .glb from Blender's exporter: its vertex colours, and its materials."""

import json
import struct
from collections.abc import Mapping
from typing import Any

import numpy as np

from .glb_materials import describe_materials
from .glb_split import split_nodes
from .godot_surfaces import Surface

_START = struct.Struct("<4sIII4s")  # the file's header, and that of its JSON chunk
_CHUNK = struct.Struct("<I4s")
_UNSIGNED_SHORT, _FLOAT = 5123, 5126


def finished_glbs(glb: bytes, surfaces: Mapping[str, Surface]) -> dict[str, bytes]:
    """Returns a file for each object, by name. The surfaces replace materials of their names."""
    return {name: _finished(document, data, surfaces) for name, document, data in split_nodes(glb)}


def _finished(document: dict[str, Any], data: bytearray, surfaces: Mapping[str, Surface]) -> bytes:
    _widen_colors(document, data)
    describe_materials(document, surfaces)
    document["buffers"][0]["byteLength"] = len(data)
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    size = _START.size + len(text) + _CHUNK.size + len(data)
    start_of_file = _START.pack(b"glTF", 2, size, len(text), b"JSON")
    return start_of_file + text + _CHUNK.pack(len(data), b"BIN\0") + data


def _widen_colors(document: dict[str, Any], data: bytearray) -> None:
    """Turns the first colour set into floats, because Godot 3.2 reads 16-bit ones as white."""
    layouts = (part["attributes"] for mesh in document["meshes"] for part in mesh["primitives"])
    views = document["bufferViews"]
    for accessor in (document["accessors"][own["COLOR_0"]] for own in layouts if "COLOR_0" in own):
        if accessor["componentType"] == _UNSIGNED_SHORT:
            view = views[accessor["bufferView"]]
            start = view.get("byteOffset", 0)
            colors = np.frombuffer(data[start : start + view["byteLength"]], "<u2") / 65535
            floats = colors.astype("<f4").tobytes()
            accessor |= {"bufferView": len(views), "componentType": _FLOAT, "normalized": False}
            views.append(view | {"byteOffset": len(data), "byteLength": len(floats)})
            data += floats
