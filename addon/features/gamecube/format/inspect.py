"""Checks a VMD file with the games' loader, and describes it for `meshport inspect`."""

from collections.abc import Iterator
from pathlib import Path

from .... import _native
from ....core import limits
from ....core.files import read_whole
from ....core.report import Inspection, Report, faults_of, quoted
from ....core.trees import parents_first
from .bti import FORMAT_NAMES
from .memory import report_memory

_DEEPEST_INDENT = 40
_BILLBOARDS = {
    _native.VMD_BILLBOARDS["full"]: "billboard",
    _native.VMD_BILLBOARDS["y"]: "billboard about Y",
}


def inspect_vmd(path: Path) -> Inspection:
    file = read_whole(path, limits.VMD)
    with faults_of(path):
        model = _native.describe_vmd(file)
    counts = {
        "nodes": len(model.nodes),
        "meshes": len(model.meshes),
        "materials": len(model.materials),
        "textures": len(model.textures),
        "clips": len(model.clips),
        "envelopes": model.envelopes,
        "triangles": sum(model.meshes[draw.mesh].triangles for draw in model.draws),
        "bytes": model.size,
        "working_memory": model.working_memory,
    }
    parts = {part: size for part, size in sorted(model.part_sizes, key=lambda p: -p[1]) if size > 0}
    bounds = {"min": model.min, "max": model.max}
    clips = [vars(clip) for clip in model.clips]
    stats = {**counts, "bounds": bounds, "bytes_by_part": parts, "clip_list": clips}
    report = Report(files=[path], stats=stats)
    report_memory(report, model.size, model.working_memory)
    if extra := len(file) - model.size:
        report.warn("TRAILING_BYTES", f"{extra:,} bytes follow the end of the model")
    lines = [
        *_tree(model),
        *_meshes(model),
        *_materials(model),
        *_textures(model),
        *_clips(model),
        *(f"{size:>12,} {size / model.size:6.1%}  {part}" for part, size in parts.items()),
        ", ".join(f"{name.replace('_', ' ')}: {count:,}" for name, count in counts.items()),
        "valid",
    ]
    return Inspection(report, lines)


def _tree(model: "_native.VmdContents") -> Iterator[str]:
    parents = {
        index: None if node.parent == _native.VMD_NONE else node.parent
        for index, node in enumerate(model.nodes)
    }
    depths: dict[int, int] = {}
    for index in parents_first(parents):
        node = model.nodes[index]
        depths[index] = depths.get(node.parent, -1) + 1
        traits = ["bone" if node.is_bone else "", _BILLBOARDS.get(node.billboard, "")]
        for draw in model.draws[node.first_draw : node.first_draw + node.draw_count]:
            mesh, material = model.meshes[draw.mesh], model.materials[draw.material]
            traits.append(f"{quoted(mesh.name)} with {quoted(material.name)}")
        details = ", ".join(filter(None, traits))
        indent = "  " * min(depths[index], _DEEPEST_INDENT)
        yield f"{indent}{quoted(node.name)}{': ' if details else ''}{details}"


def _meshes(model: "_native.VmdContents") -> Iterator[str]:
    for mesh in model.meshes:
        counts = f"{mesh.triangles:,} triangles of {mesh.vertices:,} vertices"
        yield f"mesh {quoted(mesh.name)}: {counts}; {', '.join(mesh.attributes)}"


def _materials(model: "_native.VmdContents") -> Iterator[str]:
    for material in model.materials:
        traits = [material.draw_pass, "lit" if material.is_lit else "unlit", material.culling]
        traits.append(f"{material.stages} {'stage' if material.stages == 1 else 'stages'}")
        textures = [model.textures[i] for i in material.textures if i != _native.VMD_NONE]
        traits += [f"texture {quoted(texture.name)}" for texture in textures]
        yield f"material {quoted(material.name)}: {', '.join(traits)}"


def _textures(model: "_native.VmdContents") -> Iterator[str]:
    for texture in model.textures:
        traits = [f"{texture.width} x {texture.height} {FORMAT_NAMES[texture.format]}"]
        traits += [f"{texture.levels} levels"] if texture.levels > 1 else []
        traits += [f"{texture.palette_entries:,} colours"] if texture.palette_entries else []
        yield f"texture {quoted(texture.name)}: {', '.join(traits)}, {texture.bytes:,} bytes"


def _clips(model: "_native.VmdContents") -> Iterator[str]:
    for clip in model.clips:
        yield (
            f"clip {quoted(clip.name)}: {clip.seconds:.3f} s, "
            f"{clip.frames:,} frames at {clip.rate:g} a second; "
            f"{clip.tracks:,} tracks, {clip.keys:,} keys, {clip.bytes:,} bytes"
        )
