"""Decides how each input of a material reaches the format: as it is, on a plane, or on the mesh."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from ...snapshot import Input, Texture, UvTransform
from ...snapshot.request import MaterialSupport
from ..capture.materials.dependencies import dependencies
from ..capture.materials.expression import ZERO, Operation, Value, number, walk
from ..capture.materials.graphs import tile_name
from ..capture.materials.operations import attribute, combine, make, multiply, rewritten, texture_of
from ..capture.materials.plain import plain_normal_map
from ..capture.materials.surface import Surface, plain_fields
from .jobs import GENERATED, MAIN_UV, Encoding, Job, PlacedLayout, Plane
from .layouts import PatchLayout
from .patches import Patch
from .planes import Sizing, find_plane

_ENCODINGS: dict[str, Encoding] = {
    **dict.fromkeys(("base_color", "specular_color", "sheen_color", "translucency"), "color"),
    "emission": "light",
    "normal": "normal",
}
_FOR_A_MEAN = Plane((32, 32))


class Map(NamedTuple):
    """A texture to bake. Up to three inputs that are numbers share one, a channel each."""

    job: Job
    inputs: tuple[str, ...]
    texture: Texture | None  # without its image; None where only the mean is wanted


class Look(NamedTuple):
    """A material of the export, while its maps are still to be baked."""

    surface: Surface
    fields: tuple[tuple[str, Any], ...] = ()  # of its Material, where those are known
    maps: tuple[Map, ...] = ()
    layout: PatchLayout | None = None
    uv_transform: UvTransform | None = None  # that goes into the UVs of its faces
    failure: str = ""  # why its stand-ins are used


Placer = Callable[[Mapping[str, Value]], tuple[PatchLayout, PlacedLayout] | str]


def plan_look(
    surface: Surface,
    values: Mapping[str, Value],
    patch: Patch,
    support: MaterialSupport,
    sizing: Sizing,
    place: Placer,
) -> Look:
    """Plans a material on one patch. `place` lays it out for some inputs, or says why not."""
    if surface.material.graph:
        return _plan_tiles(surface, values, patch, support, sizing)
    fields: dict[str, Any] = {}
    maps: list[Map] = []
    varying = {}
    for name, value in values.items():
        plain = plain_fields(name, value)
        if plain and not plain[name].texture:
            fields |= plain
        elif name in support.textured:
            varying[name] = value
        else:
            maps += _maps({name: value}, _FOR_A_MEAN, None)

    groups = list(_groups(varying, support))
    planes = [find_plane(g, dependencies(g), patch, support, sizing) for g in groups]
    layout = placed = None
    if None in planes:
        unplaced = (g for g, plane in zip(groups, planes, strict=True) if plane is None)
        found = place({name: value for group in unplaced for name, value in group.items()})
        if not isinstance(found, str) and not found[0].keeps_uvs:
            found, planes = place(varying), [None] * len(groups)
        if isinstance(found, str):
            return Look(surface, tuple(fields.items()), failure=found)
        layout, placed = found
    for group, plane in zip(groups, planes, strict=True):
        target = plane or placed
        assert target
        texture = _texture_on(plane, support)
        to_bake = {}
        for name, value in group.items():
            keeps_uvs = layout is None or layout.keeps_uvs
            kept = keeps_uvs and _kept(name, value, plane, texture)
            if kept:
                fields |= kept
            else:
                to_bake[name] = _on_plane(value, patch) if plane else on_mesh(value)
        maps += _maps(to_bake, target, texture)
    moved = next((plane.transform for plane in planes if plane and plane.moves_uvs), None)
    return Look(surface, tuple(fields.items()), tuple(maps), layout, moved)


def _plan_tiles(
    surface: Surface,
    values: Mapping[str, Value],
    patch: Patch,
    support: MaterialSupport,
    sizing: Sizing,
) -> Look:
    """Plans the maps of a graph that need baking. Each depends on images that lie alike."""
    maps = []
    for place, each in enumerate(surface.material.graph_maps):
        if (name := tile_name(place)) in values:
            own = {name: values[name]}
            plane = find_plane(own, dependencies(own), patch, support, sizing)
            assert plane
            job = Job(values[name], plane, "color" if each.color else "numbers")
            texture = replace(each.texture, closest=plane.closest, premultiplied=False)
            maps.append(Map(job, (name,), texture))
    return Look(surface, maps=tuple(maps))


def on_mesh(value: Value) -> Value:
    """Returns the value as a layout's mesh must be asked for it."""
    generated = make("TexCoord", "Generated")
    return rewritten({0: value}, lambda each: attribute(GENERATED) if each == generated else None)[
        0
    ]


def _on_plane(value: Value, patch: Patch) -> Value:
    """Returns the value for a plane, which has the patch's size but not its object's scale."""

    def scaled(operation: Operation) -> Value | None:
        if operation.kind != "Displacement" or operation.settings["space"] != "OBJECT":
            return None
        scale = multiply(operation.inputs["Scale"], number(patch.scale_along_normals))
        return make(
            "Displacement", operation.output, {**operation.inputs, "Scale": scale}, space="WORLD"
        )

    return rewritten({0: value}, scaled)[0]


def _groups(values: dict[str, Value], support: MaterialSupport) -> Iterator[dict[str, Value]]:
    """Yields the sets of inputs that must lie on the UVs in the same way."""
    transforms = (
        texture.transform for texture in map(texture_of, walk(values.values())) if texture
    )
    moves_uvs = not all(support.holds(Texture(0, transform=each)) for each in transforms)
    shared = {n: value for n, value in values.items() if moves_uvs or n in support.shared_mapping}
    yield from [shared] if shared else ()
    yield from ({name: value} for name, value in values.items() if name not in shared)


def _texture_on(plane: Plane | None, support: MaterialSupport) -> Texture:
    if plane is None:
        return Texture(-1, uv_map=MAIN_UV, wrap="EXTEND" if support.wraps else "REPEAT")
    transform = UvTransform() if plane.moves_uvs else plane.transform
    return Texture(-1, uv_map=MAIN_UV, transform=transform, closest=plane.closest, wrap=plane.wrap)


def _kept(name: str, value: Value, plane: Plane | None, baked: Texture) -> dict[str, Any] | None:
    """Returns the fields for a plain input whose image already lies as the baked ones will."""
    fields = plain_fields(name, value)
    if fields is None:
        return None
    plain: Input = fields[name]
    if not (plain.texture and plain.texture.uv_map == MAIN_UV):
        return None
    if plain.texture.transform != (plane.transform if plane else UvTransform()):
        return None
    if plane and plain.texture.wrap.replace("CLIP", "EXTEND") != plane.wrap:
        return None
    normal = plain_normal_map(value) if name == "normal" else None
    if normal and (normal.uv_map != MAIN_UV or (plane and plane.moves_uvs)):
        return None
    texture = replace(plain.texture, transform=baked.transform, wrap=baked.wrap)
    return fields | {name: replace(plain, texture=texture)}


def _maps(
    values: dict[str, Value], target: Plane | PlacedLayout, texture: Texture | None
) -> list[Map]:
    maps = [
        Map(Job(value, _sized(value, target), _ENCODINGS[name]), (name,), texture)
        for name, value in values.items()
        if name in _ENCODINGS
    ]
    numbers = [name for name in values if name not in _ENCODINGS]
    for names in (numbers[first : first + 3] for first in range(0, len(numbers), 3)):
        packed = combine(*[*(values[name] for name in names), ZERO, ZERO][:3])
        maps.append(Map(Job(packed, _sized(packed, target), "numbers"), tuple(names), texture))
    return maps


def _sized(value: Value, target: Plane | PlacedLayout) -> Plane | PlacedLayout:
    """Returns one texel in place of the target, if the value is the same everywhere."""
    found = dependencies({"": value})
    return target if found.needs or found.uv_maps or found.attributes else Plane()
