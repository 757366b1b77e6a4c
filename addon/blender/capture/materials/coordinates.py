"""Rewrites images whose coordinates a game can make itself, so that they read as plain textures."""

from .expression import ONE, ZERO, Operation, Value
from .operations import combine, make, uv_map, vector_math

# These stand where the name of a UV map would. No name in Blender has a NUL.
VIEW_NORMAL = "\0view normal"
PANORAMA = "\0panorama"

REFLECTION = make("TexCoord", "Reflection")
_HALF = 0.5, 0.5, 0.5
_NORMAL_SPACES = {make("NewGeometry", "Normal"): "WORLD", make("TexCoord", "Normal"): "OBJECT"}


def simplified(operation: Operation) -> Value | None:
    """Returns a plainer form of an operation, or None if it has none."""
    settings, vector = operation.settings, operation.inputs.get("Vector")
    if operation.kind == "VectorTransform" and isinstance(vector, Operation):
        is_normal = _NORMAL_SPACES.get(vector) == settings["convert_from"]
        is_seen = settings["convert_to"] == "CAMERA" and settings["vector_type"] != "POINT"
        return uv_map(VIEW_NORMAL) if is_normal and is_seen else None
    if operation.kind == "TexEnvironment" and vector == REFLECTION:
        name = VIEW_NORMAL if settings["projection"] == "MIRROR_BALL" else PANORAMA
        on_ball = {"Vector": vector_math("MULTIPLY_ADD", uv_map(name), _HALF, _HALF)}
        flat = {**settings, "projection": "FLAT", "extension": "EXTEND", "is_hdr": False}
        return make("TexImage", operation.output, on_ball, **flat)
    is_combined = isinstance(vector, Operation) and vector.kind == "CombineXYZ"
    if operation.kind == "TexImage" and is_combined and isinstance(vector, Operation):
        own = settings["extension"]
        (u, across), (v, up) = (_unwrapped(vector.inputs[axis], own) for axis in "XY")
        if own != "CLIP" and (u, v) != (vector.inputs["X"], vector.inputs["Y"]):
            wrapped = {**settings, "extension": across if across == up else f"{across} {up}"}
            return make("TexImage", operation.output, {"Vector": combine(u, v, ZERO)}, **wrapped)
    return None


def _unwrapped(coordinate: Value, wrap: str) -> tuple[Value, str]:
    """Takes off a Math node that wraps a coordinate, as Blender's glTF importer adds for each axis.

    Returns the coordinate and its wrap, which is `wrap` without such a node.
    """
    if isinstance(coordinate, Operation) and coordinate.kind == "Math":
        name, (inner, *ends) = coordinate.settings["operation"], coordinate.inputs.values()
        if name == "FRACT" or (name == "WRAP" and set(ends) == {ZERO, ONE}):
            return inner, "REPEAT"
        if name == "PINGPONG" and ends == [ONE]:
            return inner, "MIRROR"
    return coordinate, wrap
