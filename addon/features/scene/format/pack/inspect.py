"""Inspects a .scenepack through the loader that games use."""

from pathlib import Path

from ..... import _native
from .....core import limits
from .....core.files import read_whole
from .....core.report import Inspection, Report, counted, quoted
from .builder import PACK

_MAX_INDENT = 40
_FORMATS = {PACK[name]: name for name in ("BC4", "BC5", "BC6H", "BC7", "BC7_SRGB")}


def inspect_pack(path: Path) -> Inspection:
    report = Report(files=[path])
    try:
        pack = _native.pack_describe(read_whole(path, limits.SCENE_PACK))
    except _native.Fault as fault:
        code, reason = fault.args
        report.warn(code, f"{quoted(path)}: {reason}; export it again")
        return Inspection(report, ["INVALID"], valid=False)
    lines = [f"scene pack {_name(pack.name)}, vertices within {pack.tolerance:.2g} m"]
    lines += _tree(pack.nodes)
    for name, kind, width, height, levels in pack.textures:
        size = f"{width} x {height}, {counted(levels, 'level')}"
        lines.append(f"texture {_name(name)}: {_FORMATS[kind]}, {size}")
    for name, seconds, tracks in pack.clips:
        lines.append(f"clip {_name(name)}: {seconds:.3g} s, {counted(tracks, 'track')}")
    report.stats = dict(pack.counts)
    lines.append(", ".join(f"{name}: {count:,}" for name, count in pack.counts.items()))
    return Inspection(report, [*lines, "valid"])


def _tree(nodes: list[tuple[bytes, int, int, int, bool, bool]]) -> list[str]:
    children: dict[int, list[int]] = {}
    for index, (_, parent, *_) in enumerate(nodes):
        children.setdefault(parent, []).append(index)
    lines, waiting = [], [(root, 1) for root in reversed(children.get(-1, []))]
    while waiting:
        index, depth = waiting.pop()
        name, _, flags, parts, is_light, is_camera = nodes[index]
        traits = {
            "bone": flags & PACK["BONE"],
            "hidden": flags & PACK["HIDDEN"],
            counted(parts, "part"): parts,
            "light": is_light,
            "camera": is_camera,
        }
        words = [_name(name), *(trait for trait, holds in traits.items() if holds)]
        lines.append("  " * min(depth, _MAX_INDENT) + ", ".join(words))
        waiting += [(child, depth + 1) for child in reversed(children.get(index, []))]
    return lines


def _name(text: bytes) -> str:
    return quoted(text.decode(errors="replace"))
