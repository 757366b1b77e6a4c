"""Finds what expressions depend on, which decides the cheapest way to bake them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Flag, auto

from .expression import Operation, Value, walk
from .operations import blend_parts


class Needs(Flag):
    """What a value needs of an object, besides UV maps and attributes."""

    NOTHING = 0
    SURFACE = auto()  # the place on the mesh
    GENERATED = auto()  # Generated coordinates
    SCALE = auto()  # the object's size, as a bump does
    WORLD = auto()  # the object's whole matrix
    WHOLE_MESH = auto()  # also the faces of other materials
    RAYS = auto()  # several samples
    NEIGHBOURS = auto()  # other objects


_IN_WORLD = Needs.SURFACE | Needs.WORLD
_BY_KIND = {
    "TexCoord": Needs.SURFACE,
    "Wireframe": Needs.SURFACE | Needs.SCALE,
    "Bevel": _IN_WORLD | Needs.WHOLE_MESH | Needs.RAYS,
    "AmbientOcclusion": _IN_WORLD | Needs.WHOLE_MESH | Needs.RAYS,
    **dict.fromkeys(("NewGeometry", "Tangent", "VectorTransform", "NormalMap", "Bump"), _IN_WORLD),
    **dict.fromkeys(("Displacement", "VectorDisplacement"), _IN_WORLD),
}
_BY_OUTPUT = {
    ("TexCoord", "Generated"): Needs.SURFACE | Needs.GENERATED,
    ("NewGeometry", "Parametric"): Needs.SURFACE,
    ("NewGeometry", "Pointiness"): Needs.SURFACE | Needs.WHOLE_MESH,
    ("NewGeometry", "Random Per Island"): Needs.SURFACE | Needs.WHOLE_MESH,
}


@dataclass
class Dependencies:
    needs: Needs = Needs.NOTHING
    uv_maps: dict[str, None] = field(default_factory=dict)  # these are sets, in order
    attributes: dict[str, None] = field(default_factory=dict)
    of_object: list[Operation] = field(default_factory=list)  # one value for a whole object
    images: list[Operation] = field(default_factory=list)
    is_procedural: bool = False
    reach: float = 0.0  # how far away neighbours count


def dependencies(values: Mapping[str, Value]) -> Dependencies:
    """Returns what a material's inputs depend on, together."""
    found = Dependencies()
    roots = [value for name, value in values.items() if name != "normal"]
    if "normal" in values:
        roots += _tangent_space_operands(values["normal"], found)
    for operation in walk(roots):
        kind, settings = operation.kind, operation.settings
        found.needs |= own_needs(operation)
        if "uv_map" in settings:
            found.uv_maps[settings["uv_map"]] = None
        if settings.get("attribute_type") == "GEOMETRY":
            found.attributes[settings["attribute_name"]] = None
        elif kind in ("Attribute", "ObjectInfo"):
            found.of_object.append(operation)
        elif "image" in settings:
            found.images.append(operation)
        elif kind.startswith("Tex") and kind != "TexCoord":
            found.is_procedural = True
        elif kind == "AmbientOcclusion" and not settings["only_local"]:
            distance = operation.inputs["Distance"]
            is_known = isinstance(distance, tuple) and distance[0] > 0
            found.reach = max(found.reach, distance[0] if is_known else float("inf"))  # type: ignore[index]
            found.needs |= Needs.NEIGHBOURS
    return found


def own_needs(operation: Operation) -> Needs:
    """Returns what one operation needs, apart from its inputs."""
    kind = operation.kind
    if kind == "TexImage" and operation.settings["projection"] == "BOX":
        return Needs.SURFACE
    return _BY_OUTPUT.get((kind, operation.output)) or _BY_KIND.get(kind, Needs.NOTHING)


def _tangent_space_operands(normal: Value, found: Dependencies) -> list[Value]:
    """Returns what feeds a chain of normal maps and bumps.

    Such a chain turns with the surface, so it needs no more of the object than its operands do.
    """
    operands: list[Value] = []
    pending, seen = [normal], set()
    while pending:
        value = pending.pop()
        if not isinstance(value, Operation):
            found.needs |= _IN_WORLD  # one direction for the whole surface
        elif value not in seen:
            seen.add(value)
            inputs = dict(value.inputs)
            blend = blend_parts(value)
            if value.kind == "NormalMap" and value.settings["space"] == "TANGENT":
                operands += inputs.values()
                if "uv_map" in value.settings:
                    found.uv_maps[value.settings["uv_map"]] = None
            elif value.kind == "Bump" or (value.kind == "Displacement" and "Normal" not in inputs):
                found.needs |= Needs.SCALE
                pending += [inputs.pop("Normal")] if "Normal" in inputs else []
                operands += inputs.values()
            elif blend and blend.mode == "MIX" and not blend.clamps_result:
                pending += blend.a, blend.b
                operands.append(blend.share)
            elif value.kind == "Displaced" or value.settings.get("operation") == "NORMALIZE":
                pending += inputs.values()
            else:
                found.needs |= _IN_WORLD
                operands.append(value)
    return operands
