"""The keys that each JSON file may have, and what their values must be.

A file that names a Version must have every key of docs/scene.md. Other programs write fewer, so
a file without one needs only the keys that no loader can do without.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from ....core.report import quoted

_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_FLOAT32_LIMIT = 3.4028236e38


class Rule(NamedTuple):
    wanted: str
    holds: Callable[[Any], bool]


class Schema(NamedTuple):
    essential: Mapping[str, Rule]
    usual: Mapping[str, Rule] = {}  # needed only in a scene that names a Version
    optional: Mapping[str, Rule] = {}

    def rule(self, key: str) -> Rule | None:
        return self.essential.get(key) or self.usual.get(key) or self.optional.get(key)

    def missing(self, document: Mapping[str, Any], versioned: bool) -> Iterator[str]:
        needed = [*self.essential, *self.usual] if versioned else self.essential
        return (key for key in needed if key not in document)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < _FLOAT32_LIMIT


def _is_vector(value: Any, size: int, separator: str | None = None) -> bool:
    words = [word.strip() for word in value.split(separator)] if isinstance(value, str) else []
    return len(words) == size and all(_NUMBER.fullmatch(w) and _is_number(float(w)) for w in words)


def _is_rotation(value: Any) -> bool:
    return _is_vector(value, 4) and abs(math.hypot(*map(float, value.split())) - 1) < 0.005


def _is_matrix(value: Any) -> bool:
    return isinstance(value, dict) and all(_is_vector(value.get(f"r{i}"), 4) for i in range(4))


def _is_box(value: Any) -> bool:
    corners = [value.get(key) for key in ("Min", "Max")] if isinstance(value, dict) else [None]
    return all(_is_vector(corner, 3) for corner in corners) and all(
        float(low) <= float(high)
        for low, high in zip(value["Min"].split(), value["Max"].split(), strict=True)
    )


def _are_texts(values: Any) -> bool:
    return all(isinstance(value, str) for value in values)


def _one_of(*choices: str | int) -> Rule:
    words = [quoted(choice) if isinstance(choice, str) else str(choice) for choice in choices]
    return Rule(" or ".join(words), lambda value: value in choices)


def vector_of(size: int) -> Rule:
    return Rule(f"a string of {size} finite numbers", lambda value: _is_vector(value, size))


TEXT = Rule("a string", lambda value: isinstance(value, str))
REFERENCE = Rule("a path", TEXT.holds)
NUMBER = Rule("a finite number", _is_number)
POSITIVE = Rule("a number above 0", lambda value: _is_number(value) and value > 0)
WHOLE = Rule("a whole number", lambda value: type(value) is int)
SWITCH = Rule("true or false", lambda value: isinstance(value, bool))
VECTOR = vector_of(4)
MATRIX = Rule("r0 to r3, each a string of 4 finite numbers", _is_matrix)
LIST = Rule("a list", lambda value: isinstance(value, list))
MAP = Rule("an object", lambda value: isinstance(value, dict))
BOX = Rule("Min and Max, each a string of 3 finite numbers, the first no higher", _is_box)
REFERENCES = Rule("a list of paths", lambda value: LIST.holds(value) and _are_texts(value))
CLIPS = Rule("names with paths", lambda value: MAP.holds(value) and _are_texts(value.values()))

SCENE = Schema(
    {"Nodes": REFERENCES},
    {
        "Name": TEXT,
        "Version": _one_of(1),
        "Dialect": _one_of("documented", "engine"),
        "Axes": _one_of("y-up-left", "y-up-right", "blender"),
    },
    {"WorldColor": VECTOR, "Skybox": REFERENCE, "ActiveCamera": REFERENCE, "Clips": CLIPS},
)
NODE = Schema(
    {"Name": TEXT, "Transform": MATRIX},
    {"Type": _one_of("Object", "Light", "Camera"), "Nodes": REFERENCES, "Children": REFERENCES},
    dict.fromkeys(("Mesh", "Material", "Light", "Camera", "Armature", "Animation"), REFERENCE)
    | {"Animations": CLIPS, "ParentBone": TEXT, "BoneTransform": MATRIX, "Properties": MAP}
    | {"UVSets": REFERENCES, "MeshBounds": BOX, "Bounds": BOX}
    | {"Visible": SWITCH, "AnimationClips": Rule("a list of names", REFERENCES.holds)}
    | {"Morphs": LIST, "MorphDeltas": REFERENCE},
)
CAMERA = Schema(
    {"Position": VECTOR, "Target": VECTOR, "FOV": NUMBER, "NearZ": NUMBER, "FarZ": NUMBER},
    {
        "Up": VECTOR,
        "Projection": _one_of("Perspective", "Orthographic"),
        "OrthoHeight": NUMBER,
        "Aspect": POSITIVE,
        "Speed": NUMBER,
    },
)
MORPH = Schema({"Name": TEXT, "Weight": NUMBER}, {"Min": NUMBER, "Max": NUMBER})
ARMATURE = Schema({"Armature": LIST})
BONE = Schema({"Name": TEXT, "ID": WHOLE, "Offset": MATRIX}, {"Children": LIST})
CLIP = Schema({"Frames": MAP}, {"FrameRate": POSITIVE, "Duration": POSITIVE})
SCENE_CLIP = Schema(
    {
        "FrameRate": POSITIVE,
        "FrameCount": Rule("a whole number above 0", lambda n: WHOLE.holds(n) and n > 0),
        "Tracks": LIST,
    },
    {"Name": TEXT, "Source": _one_of("Action", "Timeline"), "Active": SWITCH, "FirstFrame": WHOLE},
)
TRACK = Schema({"Key": TEXT, "Values": LIST}, optional={"Node": TEXT, "Material": REFERENCE})
POSES = Schema({"Armature": REFERENCE, "Animation": REFERENCE})
BONE_KEY = Schema(
    {"LocationVec": VECTOR, "RotationQuat": Rule("a quaternion of length 1", _is_rotation)},
    optional={"ScaleVec": VECTOR},
)

_MAPS = ("Albedo", "Metallic", "Roughness", "Normal", "Emission")
_SURFACE = {
    "EmissionColor": VECTOR,
    "EmissionIntensity": NUMBER,
    "BlendMode": _one_of("OPAQUE", "MASK", "BLEND"),
    "AlphaCutoff": NUMBER,
    "DoubleSided": SWITCH,
    "VertexColor": SWITCH,
    "Filter": _one_of("LINEAR", "NEAREST"),
    "Wrap": _one_of("REPEAT", "CLAMP", "MIRROR"),
}
_SHARES = (
    "Occlusion",
    "Transmission",
    "Specular",
    "Coat",
    "CoatRoughness",
    "Sheen",
    "SheenRoughness",
)
_TINTS = "SpecularTint", "SheenTint"
_DETAILS = (
    dict.fromkeys((*_SHARES, *_TINTS), REFERENCE)
    | {f"{name}Value": NUMBER for name in _SHARES}
    | {f"{name}Color": VECTOR for name in _TINTS}
    | {"OcclusionUVSet": _one_of(0, 1), "OcclusionWrap": _SURFACE["Wrap"]}
    | {"IOR": NUMBER, "Unlit": SWITCH}
)
# By dialect.
MATERIALS = {
    "documented": Schema(
        {},
        {"AlbedoColor": VECTOR, "MetallicValue": NUMBER, "RoughnessValue": NUMBER} | _SURFACE,
        dict.fromkeys((*_MAPS, "Metalness"), REFERENCE) | _DETAILS,
    ),
    "engine": Schema(
        {},
        {"Albedo": VECTOR, "Metallic": NUMBER, "Roughness": NUMBER} | _SURFACE,
        {f"{name}Texture": REFERENCE for name in _MAPS},
    ),
}

_LIGHT_TYPE = {"Type": _one_of("Point", "Directional", "Spot")}
_LIGHT = {"Direction": VECTOR, "CastShadows": _one_of(0, 1)} | dict.fromkeys(
    ("Energy", "Intensity", "Radius", "Range", "OuterAngle", "InnerAngle"), NUMBER
)
_AREA = {
    "AreaShape": _one_of("Rectangle", "Ellipse"),
    "AreaWidth": VECTOR,
    "AreaHeight": VECTOR,
    "Spread": NUMBER,
}
_COMMA_COLOR = Rule("3 numbers with commas between", lambda value: _is_vector(value, 3, ","))
LIGHTS = {
    "documented": Schema(_LIGHT_TYPE | {"Color": _COMMA_COLOR}, _LIGHT, _AREA),
    "engine": Schema(_LIGHT_TYPE | {"Color": VECTOR}, _LIGHT),
}
