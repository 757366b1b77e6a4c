"""Finds a material's shader and reads its inputs."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import bpy

from ....core.report import Report, quoted
from ....snapshot import Input, Material
from ..images import ImageLibrary
from . import algebra
from .graph import Socket
from .values import ValueReader

_ONE = Input.of(1.0)
_DEEPEST_MIX = 8  # each level may double the work

# For each shader, in the order that a mix prefers them: Material's field -> the socket's name.
_SHADERS = {
    "BSDF_PRINCIPLED": {
        "base_color": "Base Color",
        "metallic": "Metallic",
        "roughness": "Roughness",
        "specular": "Specular IOR Level",
        "ior": "IOR",
        "alpha": "Alpha",
        "emission_strength": "Emission Strength",
        "emission": "Emission Color",
        "transmission": "Transmission Weight",
        "sheen": "Sheen Weight",
        "coat": "Coat Weight",
        "coat_roughness": "Coat Roughness",
        "anisotropy": "Anisotropic",
        "anisotropy_rotation": "Anisotropic Rotation",
    },
    "BSDF_DIFFUSE": {"base_color": "Color"},
    "EMISSION": {"base_color": "Color", "emission": "Color", "emission_strength": "Strength"},
    "BACKGROUND": {"base_color": "Color", "emission": "Color", "emission_strength": "Strength"},
}
_MATT = {"roughness": _ONE, "specular": Input.of(0.0)}
_LIGHTS = ("EMISSION", "BACKGROUND")


def read_material(
    material: bpy.types.Material,
    object_name: str,
    inputs: Collection[str],
    images: ImageLibrary,
    report: Report,
) -> Material:
    """Reads the fields named in `inputs`, and warns only about those."""
    reader = ValueReader(images, report, f"{quoted(object_name)}, material {quoted(material.name)}")
    fields = _read_fields(material, reader, inputs) if inputs else {}
    return Material(
        name=material.name,
        library=material.library.filepath if material.library else "",
        double_sided=not material.use_backface_culling,
        **{key: value for key, value in fields.items() if key in inputs or key == "unlit"},
    )


def _read_fields(material: Any, reader: ValueReader, inputs: Collection[str]) -> dict[str, Any]:
    tree = material.node_tree
    # From Blender 5 on every material uses nodes, and asking warns.
    if tree is None or (bpy.app.version < (5, 0) and not material.use_nodes):
        return {
            "base_color": reader.constant(material.diffuse_color),
            "alpha": reader.constant(material.diffuse_color[3]),
            "metallic": reader.constant(material.metallic),
            "roughness": reader.constant(material.roughness),
            "specular": reader.constant(material.specular_intensity),
        }
    outputs = (tree.get_output_node(target) for target in ("ALL", "EEVEE", "CYCLES"))
    output = next(filter(None, outputs), None)
    fields = _ShaderReader(reader, inputs).read(Socket(output.inputs["Surface"])) if output else {}

    # MCprep marks its colour image, which then counts whatever stands between it and the shader.
    marked = next(
        (n for n in tree.nodes if n.type == "TEX_IMAGE" and n.get("MCPREP_diffuse")), None
    )
    image = marked and reader.image(Socket(marked.outputs["Color"]))
    if image and fields.get("base_color", _ONE).texture != image.texture:
        fields["base_color"] = image
    return fields


class _ShaderReader:
    def __init__(self, values: ValueReader, inputs: Collection[str]) -> None:
        self._values = values
        self._graph = values.graph
        self._inputs = inputs

    def read(self, at: Socket, depth: int = 0) -> dict[str, Any]:
        source = self._graph.source(at)
        if source.kind in _SHADERS:
            return self._shader(source.at)
        if source.kind in ("MIX_SHADER", "ADD_SHADER") and depth < _DEEPEST_MIX:
            return self._mixed(source.at, depth + 1)
        if source.kind == "BSDF_TRANSPARENT":
            return {"alpha": Input.of(0.0)}
        if source.kind and source.at.socket.type != "SHADER":  # a colour straight into the output
            color = self._values.read(at)
            return {
                "base_color": color,
                "emission": color,
                "emission_strength": _ONE,
                "unlit": True,
            }
        if source.kind:
            has_color = "Color" in source.at.node.inputs
            self._values.warn(source.at.node, "a plain surface stands in for it")
            return {"base_color": self._values.read(source.at.input("Color"))} if has_color else {}
        return {}

    def _shader(self, at: Socket) -> dict[str, Any]:
        kind = at.node.type
        fields: dict[str, Any] = {} if kind == "BSDF_PRINCIPLED" else dict(_MATT)
        for key, name in _SHADERS[kind].items():
            is_dark = key == "emission" and fields.get("emission_strength") == Input.of(0.0)
            if key in self._inputs and not is_dark:
                fields[key] = self._values.read(at.input(name))
        if kind in _LIGHTS:
            fields["unlit"] = True
        elif "normal" in self._inputs:
            fields |= self._normal(at.input("Normal"))
        return fields

    def _normal(self, at: Socket) -> dict[str, Any]:
        source = self._graph.source(at)
        while source.kind == "BUMP":
            if self._graph.source(source.at.input("Height")).kind:
                self._values.warn(source.at.node, "its height is left out")
            source = self._graph.source(source.at.input("Normal"))
        if source.kind == "NORMAL_MAP" and source.at.node.space == "TANGENT":
            color = self._values.read(source.at.input("Color"))
            if getattr(source.at.node, "convention", "OPENGL") == "DIRECTX" and color.texture:
                color = replace(color, factor=(1.0, -1.0, 1.0), offset=(0.0, 1.0, 0.0))
            strength = self._values.read(source.at.input("Strength"))
            return {"normal": color, "normal_strength": strength} if color.texture else {}
        if source.kind:
            self._values.warn(source.at.node, "the mesh's own normals are used")
        return {}

    def _mixed(self, at: Socket, depth: int) -> dict[str, Any]:
        adds = at.node.type == "ADD_SHADER"
        sides = [at.input(index) for index in ((0, 1) if adds else (1, 2))]
        kinds = [self._graph.source(side).kind for side in sides]
        share = None if adds else self._values.read(at.input(0))
        if share and share.is_constant and not 0 < share.value < 1:
            return self.read(sides[share.value >= 1], depth)
        if share and "BSDF_TRANSPARENT" in kinds:
            solid = 1 - kinds.index("BSDF_TRANSPARENT")
            fields = self.read(sides[solid], depth)
            alpha = share if solid else algebra.subtract(_ONE, share)
            return fields | {"alpha": algebra.multiply(fields.get("alpha", _ONE), alpha) or alpha}

        main, other = sorted((0, 1), key=lambda side: self._rank(sides[side], depth))
        fields = self.read(sides[main], depth)
        if adds and kinds[other] in _LIGHTS:
            light = self.read(sides[other], depth)
            return fields | {key: light[key] for key in light if key.startswith("emission")}
        if kinds[other]:
            self._values.warn(at.node, "one of its two shaders is used alone")
        return fields

    def _rank(self, at: Socket, depth: int) -> int:
        source = self._graph.source(at)
        if source.kind in ("MIX_SHADER", "ADD_SHADER") and depth < _DEEPEST_MIX:
            inputs = (s for s in source.at.node.inputs if s.type == "SHADER")
            return min(self._rank(Socket(s, source.at.groups), depth + 1) for s in inputs)
        return [*_SHADERS, source.kind].index(source.kind) + (source.kind is None)
