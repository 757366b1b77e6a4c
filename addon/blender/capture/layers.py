"""A mesh's UV maps and colour layers: those that its materials use, or all of them."""

from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import F32, I32, U32
from ...snapshot import Attribute, Domain
from ...snapshot.request import CaptureRequest
from .. import arrays

_MAX_SETS = 8


class SlotLayers(NamedTuple):
    """The layers that a slot's material names. Empty leaves the choice to the mesh."""

    uv_map: str = ""
    color: str = ""


def uv_map_names(uv_maps: Any, slots: tuple[SlotLayers, ...]) -> list[str]:
    """For each slot."""
    usual = next((layer.name for layer in uv_maps if layer.active_render), uv_maps[0].name)
    return [slot.uv_map if slot.uv_map in uv_maps else usual for slot in slots]


def gather_uvs(
    uvs: F32, uv_maps: Any, slots: tuple[SlotLayers, ...], face_slots: I32 | None, starts: U32
) -> None:
    """Gives each face the UV map that its material uses."""
    names = uv_map_names(uv_maps, slots)
    arrays.fetch(uv_maps[names[0]].uv, "vector", uvs)
    if face_slots is not None:
        for name in set(names) - {names[0]}:
            uses_it = np.array([other == name for other in names])[face_slots]
            chosen = np.repeat(uses_it, 2 * np.diff(starts))
            uvs[chosen] = arrays.floats(uv_maps[name].uv, "vector", len(uvs))[chosen]


def further_uv_sets(
    uv_maps: Any, slots: tuple[SlotLayers, ...], needs: CaptureRequest
) -> tuple[Attribute, ...]:
    """Those after the first set, if they are needed."""
    if not (needs.extra_layers or needs.named_layers):
        return ()
    first = uv_maps[0].name if needs.named_layers else uv_map_names(uv_maps, slots)[0]
    others = [layer.uv for layer in uv_maps if layer.name != first][: _MAX_SETS - 1]
    values = (arrays.floats(uvs, "vector", 2 * len(uvs)).reshape(-1, 2) for uvs in others)
    return tuple(Attribute(uvs, Domain.CORNER) for uvs in values)


def color_sets(
    data: Any, slots: tuple[SlotLayers, ...], needs: CaptureRequest
) -> dict[str, Attribute]:
    """By name, first the one that the materials use."""
    layers = data.color_attributes
    if not len(layers):
        return {}
    wanted = [*(slot.color for slot in slots), layers.default_color_name, *layers.keys()]
    names = list(dict.fromkeys(name for name in wanted if name and name in layers))
    sets = {}
    for name in names[: _MAX_SETS if needs.named_layers else 1 + needs.extra_layers]:
        layer = layers[name]
        values = arrays.floats(layer.data, "color", 4 * len(layer.data)).reshape(-1, 4)
        sets[name] = Attribute(values, Domain[layer.domain])
    return sets


def layer_names(uv_maps: Any, colors: dict[str, Attribute]) -> dict[str, Any]:
    """As fields of a Mesh."""
    names = tuple(layer.name for layer in uv_maps)[:_MAX_SETS]
    main = uv_map_names(uv_maps, (SlotLayers(),))[0] if len(names) > 1 else "".join(names)
    return {"uv_names": names, "color_names": tuple(colors), "main_uv_name": main}
