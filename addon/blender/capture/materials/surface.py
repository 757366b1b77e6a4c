"""Reads a material as a surface: what a format can say of it at once, and what needs baking."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import bpy

from ....core.arrays import Vec3
from ....core.report import Report, quoted
from ....snapshot import Input, Material, Texture
from ....snapshot.request import MaterialSupport
from ..images import ImageLibrary
from ..layers import Paint, SlotLayers
from .dependencies import Dependencies, dependencies
from .expression import ONE, ZERO, Operation, Value, walk
from .graphs import find_graph
from .links import Socket
from .occlusion import read_occlusion, split_occlusion
from .operations import make, texture_of
from .plain import nearest_input, plain_input, plain_normal_map, split_paint
from .shaders import SHARES, Shader, ShaderReader
from .values import ValueReader

COLORS = "base_color", "emission", "specular_color", "sheen_color", "translucency"
# The values at which the inputs that a format may lack do nothing. The rest have 0.
_IDLE = {
    **dict.fromkeys(("occlusion", "specular_color", "coat_color"), ONE),
    **dict.fromkeys(("ior", "coat_ior"), (1.5, 1.5, 1.5)),
    "specular": (0.5, 0.5, 0.5),
}


@dataclass(frozen=True, eq=False)
class Surface:
    material: Material  # with stand-ins for the inputs that are not plain
    user: str  # the object and the material, for warnings
    layers: SlotLayers
    # Every input that varies, unless the material is right as it is; or its graph's tiles.
    unresolved: Mapping[str, Value]
    dependencies: Dependencies | None = None


def read_surface(
    material: bpy.types.Material,
    object_name: str,
    support: MaterialSupport | None,
    images: ImageLibrary,
    report: Report,
) -> Surface:
    """Reads the inputs that the format supports, and warns only about those."""
    user = f"{quoted(object_name)}, material {quoted(material.name)}"
    fields: dict[str, Any] = {
        "name": material.name,
        "blender_name": material.name,
        "library": material.library.filepath if material.library else "",
        "double_sided": not material.use_backface_culling,
    }
    if support is None:
        return Surface(Material(**fields), user, SlotLayers(), {})
    culled, first_report = material.use_backface_culling, Report()
    reader = ValueReader(images, first_report, user, culled=culled, for_graph=bool(support.claims))
    shader = _read_shader(material, reader, support)
    claimed, identity = _claimed(shader, fields, user, support), dict(fields)
    tree = material.original.node_tree
    moves = bool(tree and tree.animation_data)
    if moves and claimed and claimed.unresolved:  # no clip can change a baked tile
        claimed = _claimed(shader, fields, user, support, moves) or claimed
    if reader.needs_graph and not claimed:
        shader = _read_shader(material, ValueReader(images, report, user, culled=culled), support)
    else:
        for notice in first_report.warnings:
            report.warn(notice.code, notice.message, notice.count)
    values = dict(shader.inputs)
    if lost := [n for n in support.lacking if n in values and values.pop(n) != _IDLE.get(n, ZERO)]:
        names = ", ".join(name.replace("_", " ") for name in lost)
        report.warn("INPUT_LEFT_OUT", f"{user}: this format cannot say its {names}")
    second_set = None
    if "occlusion" in values and (apart := split_occlusion(values)):
        fields["occlusion"], second_set = apart
        fields["occlusion_uv_set"] = 1
    fields["unlit"] = shader.kind == "unlit"
    strength = values.pop("emission_strength", ZERO)
    if isinstance(strength, Operation):
        values["emission"], strength = shader.light, ONE
    fields["emission_strength"] = strength[0]
    if "normal" in values and plain_fields("normal", values["normal"]) == {
        "normal": Material.normal
    }:
        del values["normal"]  # a normal map without an image
    if "normal" in values and "normal" not in support.textured:
        del values["normal"]
        report.warn(
            "INPUT_APPROXIMATED", f"{user}: this format has no normal maps, so it is smooth"
        )
    if claimed:
        return claimed

    color = "emission" if fields["unlit"] and support.unlit else "base_color"
    paints = _split_paints(values, color) if support.vertex_colors else {}
    varying = {name: value for name, value in values.items() if _varies(name, value)}
    is_plain = True
    fields |= {name: plain_input(value) for name, value in values.items() if name not in varying}
    for name, value in varying.items():
        plain = plain_fields(name, value)
        if plain is None or name not in support.textured:
            is_plain, plain = False, _stand_in(name, value, support)
        fields |= plain
    for name in paints:
        fields[name] = replace(fields.get(name, Input(ONE)), vertex_color=True)
    result = Material(**fields)
    is_opaque = not paints or result.alpha == Input(ONE)
    paint = Paint.of(paints.get(color), paints.get("alpha"), is_opaque=is_opaque)
    if not varying:
        return Surface(result, user, SlotLayers("", paint, second_set), {})
    if is_plain and _holds(result, varying, support):
        uv_map = next((texture.uv_map for texture in result.textures()), "")
        return Surface(result, user, SlotLayers(uv_map, paint, second_set), {})
    if moves and (claimed := _claimed(shader, identity, user, support, moves)):
        return claimed  # a clip can change its maps, and no baked one
    found = dependencies(varying)
    textures = filter(None, map(texture_of, walk(varying.values())))
    uv_map = next((texture.uv_map for texture in textures), next(iter(found.uv_maps), ""))
    return Surface(result, user, SlotLayers(uv_map, paint, second_set), varying, found)


def _claimed(
    shader: Shader, fields: dict[str, Any], user: str, support: MaterialSupport, moves: bool = False
) -> Surface | None:
    """Returns the surface as a graph, if it needs one and the format can compute that."""
    if support.claims is None:
        return None
    found = find_graph(shader, vertex_colors=support.vertex_colors, moves=moves)
    if found is None:
        return None
    material = Material(
        **fields,
        base_color=Input(ONE, vertex_color=found.is_painted),
        unlit=not found.is_lit,
        graph=found.graph,
        graph_maps=found.maps,
    )
    if not support.claims(material):
        return None
    needs = dependencies(found.tiles) if found.tiles else None
    return Surface(material, user, found.layers, found.tiles, needs)


def plain_fields(name: str, value: Value) -> dict[str, Any] | None:
    """Returns the fields of Material that say this input without baking, if any do."""
    if name == "normal":
        normal = plain_normal_map(value)
        if normal is None or normal.color.texture is None:
            return None if normal is None else {"normal": Material.normal}
        return {"normal": normal.color, "normal_strength": normal.strength}
    plain = plain_input(value) if isinstance(value, Operation) else constant_input(name, value)
    return {name: plain} if plain else None


def constant_input(name: str, value: Vec3) -> Input:
    """Returns a constant as a shader takes it: no colour below 0, and no share above 1."""
    most = 1.0 if name in SHARES else math.inf
    if (min(value) >= 0 and max(value) <= most) or not (name in SHARES or name in COLORS):
        return Input(value)
    x, y, z = (min(max(part, 0.0), most) for part in value)
    return Input((x, y, z))


def _varies(name: str, value: Value) -> bool:
    return name == "normal" or isinstance(value, Operation)


def _stand_in(name: str, value: Value, support: MaterialSupport) -> dict[str, Any]:
    if name == "normal":
        maps = (plain_fields(name, each) for each in walk([value]) if each.kind == "NormalMap")
        return next(filter(None, maps), {})
    nearest = nearest_input(value, is_color=name in COLORS)
    return {name: nearest} if nearest and (name in support.textured or not nearest.texture) else {}


def _split_paints(values: dict[str, Value], color: str) -> dict[str, Any]:
    """Takes what vertex colours can hold out of the colour and the alpha. Returns it, by input."""
    paints = {}
    for name in color, "alpha":
        rest, paint = split_paint(values.get(name, ONE))
        if paint and not ((plain := plain_input(rest)) and plain.cutoff is not None):
            values[name], paints[name] = rest, paint
    return paints


def _holds(material: Material, varying: Mapping[str, Value], support: MaterialSupport) -> bool:
    """Tells whether the format can lay out the textures as they are, on any mesh."""
    textures: dict[str, Texture] = {
        name: texture for name in varying if (texture := getattr(material, name).texture)
    }
    uv_maps = {texture.uv_map for texture in textures.values()}
    if "normal" in textures and (normal := plain_normal_map(varying["normal"])):
        uv_maps.add(normal.uv_map)
    shared = {(t.transform, t.wrap) for n, t in textures.items() if n in support.shared_mapping}
    return len(uv_maps) <= 1 and len(shared) <= 1 and all(map(support.holds, textures.values()))


def _read_shader(material: Any, reader: ValueReader, support: MaterialSupport) -> Shader:
    wanted = {*support.textured, *support.constant, *support.lacking}
    wanted |= {"emission_strength"} if "emission" in wanted else set()
    tree = material.node_tree
    # From Blender 5 on every material uses nodes, and asking warns.
    if tree is None or (bpy.app.version < (5, 0) and not material.use_nodes):
        own = {
            "base_color": material.diffuse_color,
            "alpha": material.diffuse_color[3],
            "metallic": material.metallic,
            "roughness": material.roughness,
            "specular": material.specular_intensity,
        }
        return Shader("lit", {key: reader.constant(own[key]) for key in own if key in wanted})
    if bpy.app.version >= (5, 0) and _needs_inlining(tree, set()):
        inlined = material.inline_shader_nodes()  # which owns its tree
        tree = inlined.node_tree
    outputs = (tree.get_output_node(target) for target in ("ALL", "EEVEE", "CYCLES"))
    output = next(filter(None, outputs), None)
    shader = output and ShaderReader(reader, wanted).read(Socket(output.inputs["Surface"]))
    if not shader:
        has_volume = "volume" in wanted and output and output.inputs["Volume"].is_linked
        return Shader("lit", {"volume": ONE} if has_volume else {})
    inputs = dict(shader.inputs)
    if "volume" in wanted and output.inputs["Volume"].is_linked:
        inputs["volume"] = ONE
    has_groups = "occlusion" in wanted and shader.kind == "lit" and bpy.data.node_groups
    if has_groups and (occlusion := read_occlusion(material.node_tree, reader)) is not None:
        inputs["occlusion"] = occlusion
    if "normal" in wanted and shader.kind == "lit" and output.inputs["Displacement"].is_linked:
        displacement = reader.linked(Socket(output.inputs["Displacement"]))
        if isinstance(displacement, Operation) and not _is_level(displacement):
            normal = {"Normal": inputs["normal"]} if "normal" in inputs else {}
            inputs["normal"] = make("Displaced", "", normal | {"Displacement": displacement})
    return shader._replace(inputs=inputs)


def _is_level(displacement: Operation) -> bool:
    return all(isinstance(value, tuple) for value in displacement.inputs.values())


def _needs_inlining(tree: Any, seen: set[Any]) -> bool:
    """Tells whether Blender 5 must flatten a tree for us.

    It unrolls zones, bundles and menus, and has its own rules for a link that changes its type on
    the way through a group.
    """
    if tree is None or tree in seen:
        return False
    seen.add(tree)
    return any(
        node.bl_idname.startswith(("GeometryNode", "NodeClosure", "NodeSeparateBundle"))
        or (node.type == "GROUP" and _needs_inlining(node.node_tree, seen))
        for node in tree.nodes
    ) or any(
        link.from_socket.type != link.to_socket.type
        and (link.to_node.mute or link.to_node.type in ("GROUP", "GROUP_OUTPUT", "REROUTE"))
        for link in tree.links
    )
