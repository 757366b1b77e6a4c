"""A mesh's UV maps and colour layers: those that its materials use, or all of them."""

from itertools import zip_longest
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.arrays import F32, I32, U32
from ...snapshot import Attribute, Channel, Domain, Texture, UvTransform
from ...snapshot.request import CaptureRequest
from .. import arrays
from .attributes import Corners, read_attribute
from .materials.linear import Linear, Sum, Variable

_MAX_SETS = 8
_RGBA = Channel.RED, Channel.GREEN, Channel.BLUE, Channel.ALPHA


class Paint(NamedTuple):
    """The vertex colours that a material needs, each channel in terms of the mesh's attributes."""

    channels: tuple[Sum, ...]
    layer: str | None  # the layer that is right as it stands, if there is one
    is_linear: bool = False  # its colour holds numbers, which must survive being stored as sRGB

    @classmethod
    def of(cls, color: Linear | None, alpha: Linear | None, *, is_opaque: bool) -> "Paint | None":
        if color is None and alpha is None:
            return None
        channels = *(color or (Sum(1.0),) * 3), alpha[0] if alpha else Sum(1.0)
        name = str(next(variable.source for part in channels for variable, _ in part.terms))
        whole = [Sum(0.0, ((Variable("attribute", name, channel), 1.0),)) for channel in _RGBA]
        count = 3 if is_opaque else 4
        return cls(channels, name if list(channels[:count]) == whole[:count] else None)


class SlotLayers(NamedTuple):
    """What a slot's material takes from the mesh. An empty name leaves the choice to the mesh."""

    uv_map: str = ""
    paint: Paint | None = None
    second_set: Texture | None = None  # whose UV map and transform make the second UV set
    further_maps: tuple[str, ...] = ()  # or the UV maps of the sets from the second on
    second_paint: Paint | None = None


def uv_map_name(data: bpy.types.Mesh, wanted: str) -> str:
    """Returns the UV map or attribute that a name stands for on this mesh, or "" without any."""
    if wanted and wanted in data.attributes:
        return wanted
    return next((layer.name for layer in data.uv_layers if layer.active_render), "")


def gather_uvs(
    uvs: F32,
    data: bpy.types.Mesh,
    slots: tuple[SlotLayers, ...],
    face_slots: I32 | None,
    corners: Corners,
) -> None:
    """Gives each face the UV map that its material uses."""
    names = [uv_map_name(data, slot.uv_map) for slot in slots]
    for name in dict.fromkeys(names if face_slots is not None else names[:1]):
        chosen = slice(None) if name == names[0] else _corners_of(name, names, face_slots, corners)
        uvs.reshape(-1, 2)[chosen] = read_uvs(data, name, corners)[chosen]


def read_uvs(data: bpy.types.Mesh, name: str, corners: Corners) -> F32:
    """Returns a UV for each corner. Any attribute may serve, as Geometry Nodes make them."""
    layer: Any = data.uv_layers.get(name)
    if layer:
        return arrays.floats(layer.uv, "vector", 2 * len(layer.uv)).reshape(-1, 2)
    found = read_attribute(data, name) if name else None
    if found is None:
        return np.zeros((len(corners.vertices), 2), np.float32)
    return np.ascontiguousarray(corners.spread(found)[:, :2])


def _corners_of(
    wanted: object, of_slots: list[Any], face_slots: I32 | None, corners: Corners
) -> U32:
    uses_it = np.array([each == wanted for each in of_slots])[face_slots]
    return np.flatnonzero(np.repeat(uses_it, np.diff(corners.starts))).astype(np.uint32)


def further_uv_sets(
    data: bpy.types.Mesh, slots: tuple[SlotLayers, ...], needs: CaptureRequest
) -> tuple[Attribute, ...]:
    """Returns the UV sets after the first, if they are needed."""
    if not (needs.extra_layers or needs.named_layers):
        return ()
    uv_maps = data.uv_layers
    first = uv_maps[0].name if needs.named_layers else uv_map_name(data, slots[0].uv_map)
    others = [layer.uv for layer in uv_maps if layer.name != first][: _MAX_SETS - 1]
    values = (arrays.floats(uvs, "vector", 2 * len(uvs)).reshape(-1, 2) for uvs in others)
    return tuple(Attribute(uvs, Domain.CORNER) for uvs in values)


def uv_sets_by_material(
    data: bpy.types.Mesh,
    slots: tuple[SlotLayers, ...],
    face_slots: I32 | None,
    corners: Corners,
) -> tuple[Attribute, ...]:
    """Returns the UV sets after the first.

    Each face gets its material's `second_set`, if any, and then the other maps in Blender's order.
    """
    orders = []
    for slot in slots if face_slots is not None else slots[:1]:
        main, second = uv_map_name(data, slot.uv_map), slot.second_set
        first = [(uv_map_name(data, second.uv_map), second.transform)] if second else []
        first += [(uv_map_name(data, name), UvTransform()) for name in slot.further_maps]
        used = {main, *(name for name, _ in first)}
        others = [(layer.name, UvTransform()) for layer in data.uv_layers if layer.name not in used]
        orders.append([*first, *others][: _MAX_SETS - 1])
    sets = []
    for sources in map(list, zip_longest(*orders)):
        uvs = np.zeros((len(corners.vertices), 2), np.float32)
        distinct = dict.fromkeys(sources)
        for name, transform in filter(None, distinct):
            values = read_uvs(data, name, corners)
            if transform != UvTransform():
                matrix = np.reshape(transform, (2, 3))
                values = values @ matrix[:, :2].T + matrix[:, 2]
            source, is_whole = (name, transform), len(distinct) == 1
            chosen = slice(None) if is_whole else _corners_of(source, sources, face_slots, corners)
            uvs[chosen] = values[chosen]
        sets.append(Attribute(uvs, Domain.CORNER))
    return tuple(sets)


def color_sets(
    data: bpy.types.Mesh,
    slots: tuple[SlotLayers, ...],
    face_slots: I32 | None,
    corners: Corners,
    needs: CaptureRequest,
) -> dict[str, Attribute]:
    """Returns colour sets by name. The first has the colours that each face's material needs."""
    layers: Any = data.color_attributes
    paints = [slot.paint for slot in (slots if face_slots is not None else slots[:1])]
    if not (len(layers) or any(paints)):
        return {}
    default = layers.default_color_name
    used = {paint.layer if paint.layer != "" else default for paint in filter(None, paints)}
    is_one_layer = len(used) <= 1 and all(name and name in layers for name in used)
    sets = {}
    if not (is_one_layer or needs.named_layers):
        sets[""] = _painted(data, paints, face_slots, corners)
        if any(second := [slot.second_paint for slot in slots[: len(paints)]]):
            return sets | {"second": _painted(data, second, face_slots, corners)}
    wanted = [*(used if is_one_layer else ()), default, *layers.keys()]
    names = list(dict.fromkeys(name for name in wanted if name and name in layers))
    for name in names[: (_MAX_SETS if needs.named_layers else 1 + needs.extra_layers) - len(sets)]:
        layer = layers[name]
        values = arrays.floats(layer.data, "color", 4 * len(layer.data)).reshape(-1, 4)
        sets[name] = Attribute(values, Domain[layer.domain])
    return sets


def _painted(
    data: bpy.types.Mesh, paints: list[Paint | None], face_slots: I32 | None, corners: Corners
) -> Attribute:
    """Works out each corner's colour. Faces whose materials use none are white."""
    colors = np.ones((len(corners.vertices), 4), np.float32)
    attributes: dict[object, F32] = {}
    for paint in dict.fromkeys(filter(None, paints)):
        chosen = (
            slice(None) if len(paints) == 1 else _corners_of(paint, paints, face_slots, corners)
        )
        for place, part in enumerate(paint.channels):
            colors[chosen, place] = part.constant
            for variable, weight in part.terms:
                if variable.source not in attributes:
                    found = read_attribute(data, str(variable.source))
                    attributes[variable.source] = corners.spread(found) if found else colors * 0
                values = attributes[variable.source][chosen, variable.channel]
                colors[chosen, place] += weight * (
                    values.clip(0, 1) if variable.is_unit else values
                )
        if paint.is_linear:
            levels = colors[chosen, :3].clip(0, 1)
            decoded = ((levels + 0.055) / 1.055) ** 2.4
            colors[chosen, :3] = np.where(levels < 0.04045, levels / 12.92, decoded)
    return Attribute(colors, Domain.CORNER)


def layer_names(data: bpy.types.Mesh, colors: dict[str, Attribute]) -> dict[str, Any]:
    """Returns the names of the layers, as fields of a Mesh."""
    names = tuple(layer.name for layer in data.uv_layers)[:_MAX_SETS]
    main = uv_map_name(data, "") if len(names) > 1 else "".join(names)
    return {"uv_names": names, "color_names": tuple(colors), "main_uv_name": main}
