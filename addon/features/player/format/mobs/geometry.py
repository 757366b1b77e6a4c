"""Restates Bedrock's and GeckoLib's geometry as a Blockbench project."""

import base64
from typing import Any

from .....core.report import Error, Report, listed, quoted
from ..document import JsonValue
from ..items.builder import MAX_ELEMENTS

_MAX_BONES = 10_000
_MAX_DEPTH = 64
_MAX_GEOMETRIES = 1000
# The axes of a cube that give each face's width and height.
_FACE_AXES = {
    "north": (0, 1),
    "south": (0, 1),
    "east": (2, 1),
    "west": (2, 1),
    "up": (0, 2),
    "down": (0, 2),
}


def is_geometry(root: JsonValue) -> bool:
    return any(key == "minecraft:geometry" or key.startswith("geometry.") for key in root.raw)


def choose_geometry(root: JsonValue, wanted: str | None, report: Report) -> list[JsonValue]:
    """Returns the geometry of that identifier or else the first, after those that it extends."""
    found: dict[str, tuple[JsonValue, str]] = {}
    for entry in root.get("minecraft:geometry").items(_MAX_GEOMETRIES):
        found.setdefault(entry.get("description").get("identifier").text(), (entry, ""))
    for key, entry in root.members().items():
        if key.startswith("geometry."):
            name, _, base = key.partition(":")
            found.setdefault(name, (entry, base))
    if not found:
        raise root.get("minecraft:geometry").error("must list a geometry")
    name = wanted or next(iter(found))
    name = name if name in found else f"geometry.{name}"
    if name not in found:
        raise Error(
            "BAD_OPTION",
            f"{quoted(root.file)} has no geometry {quoted(wanted)}; it has {listed(found, 20)}",
        )
    if not wanted and len(found) > 1:
        report.warn(
            "SKIPPED_ELEMENT",
            f"{quoted(root.file.name)}: only the first of {listed(found)} is built; "
            "name another with the option geometry",
        )
    entry, base = found.pop(name)
    chain = [entry]
    while base in found and base:
        entry, base = found.pop(base)
        chain.append(entry)
    if base:
        report.warn(
            "MISSING_PARENT",
            f"{quoted(root.file.name)} extends {quoted(base)}, whose bones are not in the file "
            "and are left out; copy that geometry into it",
        )
    return chain[::-1]


def as_project(chain: list[JsonValue], name: str, png: bytes | None, report: Report) -> JsonValue:
    """Converts what `choose_geometry` gave. `name` and `png` are its texture's."""
    file = chain[-1].file
    bones: dict[str, JsonValue] = {}
    for geometry in chain:
        own: dict[str, JsonValue] = {}
        for bone in geometry.get("bones").items(_MAX_BONES):
            key = bone.get("name").text()
            own[f"{key}\n{len(own)}" if key in own else key] = bone
        bones |= own
    elements: list[dict[str, Any]] = []
    groups = {
        key: _group(bone, f"bone {i}", elements) for i, (key, bone) in enumerate(bones.items())
    }
    if any(bone.get(key).raw for bone in bones.values() for key in ("poly_mesh", "texture_meshes")):
        text = "poly_mesh and texture_meshes are left out"
        report.warn("SKIPPED_ELEMENT", f"{quoted(file.name)}: {text}")
    source = "" if png is None else "data:image/png;base64," + base64.b64encode(png).decode()
    project = {
        "meta": {"format_version": "4.10", "model_format": "bedrock"},
        "resolution": {axis: _texture_size(chain, axis) for axis in ("width", "height")},
        "textures": [{"name": name, "source": source}],
        "elements": elements,
        "outliner": _outliner(bones, groups, report),
    }
    return JsonValue(project, file)


def _texture_size(chain: list[JsonValue], axis: str) -> float:
    description = chain[-1].get("description")
    if description.given:
        return description.get(f"texture_{axis}").number(0) or 16
    sizes = (geometry.get(f"texture{axis}").number(0) for geometry in reversed(chain))
    return next(filter(None, sizes), 64)


def _outliner(
    bones: dict[str, JsonValue], groups: dict[str, dict[str, Any]], report: Report
) -> list[dict[str, Any]]:
    keys = {key.lower(): key for key in bones} | {key: key for key in bones}
    parents: dict[str, str | None] = {}
    for key, bone in bones.items():
        name = bone.get("parent").text()
        parents[key] = keys.get(name, keys.get(name.lower())) if name else None
        if name and parents[key] is None:
            text = "bones name a parent that it lacks, and have none"
            report.warn("MISSING_PARENT", f"{quoted(bone.file.name)}: {text}")
    roots: list[dict[str, Any]] = []
    for key, parent in parents.items():
        ancestor, depth = parent, 1
        while ancestor is not None:
            ancestor, depth = parents[ancestor], depth + 1
            if depth > _MAX_DEPTH:
                rule = f"must lead to a root within {_MAX_DEPTH} bones, and not in a circle"
                raise bones[key].get("parent").error(rule)
        (roots if parent is None else groups[parent]["children"]).append(groups[key])
    return roots


def _group(bone: JsonValue, uuid: str, elements: list[dict[str, Any]]) -> dict[str, Any]:
    """Converts a bone, and adds its cubes to `elements`."""
    first = len(elements)
    for cube in bone.get("cubes").items(MAX_ELEMENTS):
        if len(elements) == MAX_ELEMENTS:
            raise cube.error(f"is past the {MAX_ELEMENTS} cubes of a model", "TOO_LARGE")
        elements.append({"uuid": f"cube {len(elements)}", **_cube(cube, bone)})
    return {
        "uuid": uuid,
        "name": bone.get("name").text(),
        "origin": _place(bone.get("pivot")),
        "rotation": _angles(bone.get("rotation")),
        "visibility": not bone.get("neverRender").raw,
        "children": [element["uuid"] for element in elements[first:]],
    }


def _cube(cube: JsonValue, bone: JsonValue) -> dict[str, Any]:
    (x, y, z), size = cube.get("origin").vector(0), cube.get("size").vector(0)
    start = [-x - size[0], y, z]
    middle = [low + extent / 2 for low, extent in zip(start, size, strict=True)]
    pivot, angles = cube.get("pivot"), cube.get("rotation")
    if not angles.given:  # the 1.8 layout turns a bone's cubes, and not its children, this way
        pivot, angles = bone.get("pivot"), bone.get("bind_pose_rotation")
    uv = cube.get("uv")
    if isinstance(uv.raw, dict):
        faces = {side: _face(uv.get(side), side, size) for side in _FACE_AXES if uv.get(side).given}
        layout = {"box_uv": False, "faces": faces}
    else:
        mirror = cube.get("mirror") if cube.get("mirror").given else bone.get("mirror")
        layout = {"box_uv": True, "uv_offset": uv.numbers(2, 0), "mirror_uv": bool(mirror.raw)}
    return {
        "from": start,
        "to": [low + extent for low, extent in zip(start, size, strict=True)],
        "origin": _place(pivot) if pivot.given else middle,
        "rotation": _angles(angles),
        "inflate": cube.get("inflate").number(bone.get("inflate").number(0)),
        **layout,
    }


def _face(face: JsonValue, side: str, size: tuple[float, ...]) -> dict[str, Any]:
    u, v = face.get("uv").numbers(2, 0)
    extent = face.get("uv_size")
    width, height = extent.numbers(2) if extent.given else (size[axis] for axis in _FACE_AXES[side])
    corners = (
        [u + width, v + height, u, v] if side in ("up", "down") else [u, v, u + width, v + height]
    )
    return {"uv": corners, "rotation": face.get("uv_rotation").number(0), "texture": 0}


def _place(value: JsonValue) -> list[float]:
    x, y, z = value.vector(0)
    return [-x, y, z]


def _angles(value: JsonValue) -> list[float]:
    x, y, z = value.vector(0)
    return [-x, -y, z]
