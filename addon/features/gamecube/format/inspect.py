"""What `meshport inspect` says of a VMD file that the loader's own check accepts."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from .... import _native
from ....core import limits
from ....core.files import read_whole
from ....core.report import Inspection, Report, faults_of, quoted
from .bti import FORMAT_NAMES
from .vertex_formats import ATTRIBUTE_NAMES

if TYPE_CHECKING:
    from ....stubs.vmd_preview import VmdContents

_NONE = 0xFFFF
_HEADER_BYTES = 128
_DEEPEST_INDENT = 40
_CLIP_KEYS = ("rate", "seconds", "frames", "tracks", "keys", "bytes")
_BILLBOARDS = ("", "billboard", "billboard about Y")
_PASSES = {1: "opaque", 2: "cut-out", 4: "blended"}
_CULLING = ("two-sided", "front culled", "back culled", "all culled")


def inspect_vmd(path: Path) -> Inspection:
    file = read_whole(path, limits.VMD)
    with faults_of(path):
        model = _native.describe_vmd(file)
    counts = {
        "nodes": len(model["nodes"]),
        "meshes": len(model["meshes"]),
        "materials": len(model["materials"]),
        "textures": len(model["textures"]),
        "clips": len(model["clips"]),
        "envelopes": model["envelopes"],
        "triangles": sum(model["meshes"][mesh][2] for _, mesh in model["draws"]),
        "bytes": model["size"],
        "working_memory": model["working_memory"],
    }
    parts = _parts(model)
    bounds = {"min": model["min"], "max": model["max"]}
    clips = [
        {"name": name.decode(errors="replace"), **dict(zip(_CLIP_KEYS, numbers, strict=True))}
        for name, *numbers in model["clips"]
    ]
    stats = {**counts, "bounds": bounds, "bytes_by_part": parts, "clip_list": clips}
    report = Report(files=[path], stats=stats)
    if extra := len(file) - model["size"]:
        report.warn("TRAILING_BYTES", f"{extra:,} bytes follow the end of the model")
    lines = [
        *_tree(model),
        *_meshes(model),
        *_materials(model),
        *_textures(model),
        *_clips(model),
        *(f"{size:>12,} {size / model['size']:6.1%}  {part}" for part, size in parts.items()),
        ", ".join(f"{name.replace('_', ' ')}: {count:,}" for name, count in counts.items()),
        "valid",
    ]
    return Inspection(report, lines)


def _name(name: bytes) -> str:
    return quoted(name.decode(errors="replace"))


def _tree(model: "VmdContents") -> Iterator[str]:
    children: dict[int, list[int]] = {}
    for index, node in enumerate(model["nodes"]):
        children.setdefault(node[1], []).append(index)
    waiting = [(index, 0) for index in reversed(children.get(_NONE, []))]
    while waiting:
        index, depth = waiting.pop()
        name, _, billboard, is_bone, first, count = model["nodes"][index]
        traits = ["bone" if is_bone else "", _BILLBOARDS[billboard]] + [
            f"{_name(model['meshes'][mesh][0])} with {_name(model['materials'][material][0])}"
            for material, mesh in model["draws"][first : first + count]
        ]
        said = ", ".join(filter(None, traits))
        yield f"{'  ' * min(depth, _DEEPEST_INDENT)}{_name(name)}{': ' if said else ''}{said}"
        waiting += [(child, depth + 1) for child in reversed(children.get(index, []))]


def _meshes(model: "VmdContents") -> Iterator[str]:
    for name, bits, triangles, vertices, _ in model["meshes"]:
        attributes = ", ".join(word for bit, word in ATTRIBUTE_NAMES.items() if bits >> bit & 1)
        yield f"mesh {_name(name)}: {triangles:,} triangles of {vertices:,} vertices; {attributes}"


def _materials(model: "VmdContents") -> Iterator[str]:
    for name, drawn_in, cull, is_lit, stages, maps in model["materials"]:
        traits = [_PASSES[drawn_in], "lit" if is_lit else "unlit", _CULLING[cull]]
        traits.append(f"{stages} {'stage' if stages == 1 else 'stages'}")
        traits += [f"texture {_name(model['textures'][t][0])}" for t in maps if t != _NONE]
        yield f"material {_name(name)}: {', '.join(traits)}"


def _textures(model: "VmdContents") -> Iterator[str]:
    for name, format, width, height, levels, colors, size in model["textures"]:
        traits = [f"{width} x {height} {FORMAT_NAMES[format]}"]
        traits += [f"{levels} levels"] if levels > 1 else []
        traits += [f"{colors:,} colours"] if colors else []
        yield f"texture {_name(name)}: {', '.join(traits)}, {size + 2 * colors:,} bytes"


def _clips(model: "VmdContents") -> Iterator[str]:
    for name, rate, seconds, frames, tracks, keys, size in model["clips"]:
        yield (
            f"clip {_name(name)}: {seconds:.3f} s, {frames:,} frames at {rate:g} a second; "
            f"{tracks:,} tracks, {keys:,} keys, {size:,} bytes"
        )


def _parts(model: "VmdContents") -> dict[str, int]:
    """Where the bytes go, the largest part first."""
    graph, meshes, materials, skin, names, geometry, animation, *free, textures = model[
        "section_sizes"
    ]
    lists = min(sum(mesh[4] for mesh in model["meshes"]), geometry)
    parts = {
        "header": _HEADER_BYTES,
        "scenegraph": graph,
        "mesh records": meshes,
        "materials": materials,
        "skin": skin,
        "names": names,
        "vertex arrays": geometry - lists,
        "display lists": lists,
        "animation": animation,
        "other buffers": sum(free),
        "textures": textures,
    }
    parts["padding"] = model["size"] - sum(parts.values())
    return {part: size for part, size in sorted(parts.items(), key=lambda p: -p[1]) if size > 0}
