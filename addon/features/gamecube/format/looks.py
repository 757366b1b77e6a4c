"""What clips change besides motion: tints, glows, UVs, flipbooks and visibility."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .... import _native
from ....core.arrays import F64, U8
from ....core.report import Report, Steps, quoted
from ....images.surface import opacity, split_tint
from ....snapshot import Input, Material, Scene, Track, UvTransform
from .graph import Scenegraph
from .materials import GxMaterial, convert_material, srgb_byte
from .tev import placement, stage_count
from .textures import Textures


class _Look(NamedTuple):
    kind: str
    map: int
    values: F64  # at rest, and then on each frame
    holds: U8 | None = None


class _Changes:
    """One material's tracks in one clip. What has no track has its value at rest throughout."""

    def __init__(self, material: Material, frame_count: int) -> None:
        self.tracks: dict[str, Track] = {}
        self._material, self._frame_count = material, frame_count

    def has(self, *names: str) -> bool:
        return not self.tracks.keys().isdisjoint(names)

    def values(self, name: str) -> F64:
        """Returns an input's constant at rest and on each frame, with three numbers for each."""
        rest = getattr(self._material, name)
        rows = np.empty((self._frame_count + 1, 3))
        rows[:] = rest.constant if isinstance(rest, Input) else rest
        if name in self.tracks:
            rows[1:] = self.tracks[name].values.reshape(self._frame_count, -1)
        return rows

    def light(self) -> F64:
        return self.values("emission") * self.values("emission_strength")

    def holds(self, *names: str) -> U8:
        own = (self.tracks[name].holds for name in names if name in self.tracks)
        holds: U8 = np.array([each for each in own if each is not None], np.uint8).max(axis=0)
        return holds


_LIGHT = "emission", "emission_strength"


def without_unseen(scene: Scene) -> Scene:
    """Takes the meshes from the nodes that are hidden now, and that no clip shows."""
    tracks = (track for clip in scene.clips for track in clip.tracks)
    shown = {track.item for track in tracks if track.property == "visible"}
    unseen = {i for i, node in enumerate(scene.nodes) if node.hidden} - shown
    nodes = (n._replace(mesh=None) if i in unseen else n for i, n in enumerate(scene.nodes))
    return replace(scene, nodes=tuple(nodes)) if unseen else scene


class Looks:
    def __init__(self, scene: Scene, graph: Scenegraph, textures: Textures, report: Report) -> None:
        self._report = report
        self._scene, self._graph, self._textures = scene, graph, textures
        self._changes: dict[int | None, dict[int, _Changes]] = defaultdict(dict)  # then by clip
        self._visible: dict[int, list[Track]] = defaultdict(list)  # by clip
        self._looks: dict[int, list[tuple[int | None, _Look]]] = defaultdict(list)  # by clip
        self._numbers: dict[int | None, dict[int, None]] = defaultdict(dict)
        self._drawing: dict[int, int] = {}
        self.clips: dict[int, None] = {}  # those of the scene that change a look
        for number, clip in enumerate(scene.clips):
            for track in clip.tracks:
                if track.target == "material":
                    new = _Changes(scene.materials[track.item], clip.frame_count)
                    self._changes[track.item].setdefault(number, new).tracks[track.property] = track
                elif track.property == "visible":
                    self._visible[number].append(track)
                else:
                    continue
                self.clips[number] = None

    def convert(self, index: int | None, name: bytes) -> Steps[GxMaterial]:
        """Converts one of the scene's materials, with all that its clips will need."""
        material, changes = self._scene.material(index), self._changes.get(index, {})
        lights = [each.light() for each in changes.values() if each.has(*_LIGHT)]
        if lights and material.emission.texture and not material.unlit:
            # The glow's map holds the most that is needed, and a colour dims it.
            most = min(float(np.vstack(lights).max()), max(material.emission_strength, 1.0))
            material = replace(material, emission_strength=most or 1.0)
        material = self._with_own_konsts(material, list(changes.values()))
        converted = yield from convert_material(material, name, self._textures)
        if any(_moves_reflection(material, own) for own in changes.values()):
            self._report.warn(
                "VALUE_ANIMATION",
                f"{quoted(material.name)}: a map that lies on the normal stays as on the current "
                "frame; key the Mapping node of a map that lies on UVs",
            )
        for clip, own in changes.items():
            looks = [
                *_colors(material, own),
                *_constants(material, own),
                *_mappings(material, converted, own),
            ]
            if own.has("images"):
                flipbooks, converted = yield from self._flipbooks(material, converted, own)
                looks += flipbooks
            self._looks[clip] += ((index, look) for look in looks)
            for look in looks:
                converted = _with_stages_for(look, converted)
        return converted

    def note_material(self, index: int | None, number: int) -> None:
        """Notes that one of the scene's materials has this number in the file."""
        self._numbers[index][number] = None

    def add_to(self, builder: "_native.VmdBuilder", clip: int) -> None:
        """Adds the looks of one of the scene's clips, once the scenegraph is complete."""
        for index, (kind, place, values, holds) in self._looks[clip]:
            for number in self._numbers[index]:
                rows = np.ascontiguousarray(values, np.float64)
                _native.vmd_add_look(builder, kind, number, place, rows, holds)
        for track in self._visible[clip]:
            source = self._scene.nodes[track.item]
            if (node := self._drawing_nodes().get(id(source))) is not None:
                rows = np.append(float(not source.hidden), track.values)[:, None]
                _native.vmd_add_look(builder, "visible", node, 0, rows, None)

    def _with_own_konsts(self, material: Material, changes: list[_Changes]) -> Material:
        """Numbers the constants of a compiled material that its clips change."""
        tracks = [each.tracks["constants"].values for each in changes if each.has("constants")]
        if not (material.graph and tracks):
            return material
        terms = list(material.graph.terms)
        changing = np.flatnonzero((np.vstack(tracks) != [t.value for t in terms]).any(axis=(0, 2)))
        for number, index in enumerate(changing, 1):
            terms[index] = terms[index]._replace(operands=(number,))
        marked = replace(material, graph=material.graph._replace(terms=tuple(terms)))
        if len(changing) <= _native.TEV_KONSTS and stage_count(marked):
            return marked
        self._report.warn(
            "VALUE_ANIMATION",
            f"{quoted(material.name)}: its colours stay as on the current frame, because the "
            f"hardware has too few constants for the {len(changing)} that change; key fewer",
        )
        return material

    def _drawing_nodes(self) -> dict[int, int]:
        """Returns the file's node that draws each of the scene's, by the latter's identity."""
        if not self._drawing:
            centers = {node.parent: node for node in self._graph.nodes if node.exact_world is None}
            for shape in self._graph.shapes:
                self._drawing[id(shape.source)] = centers.get(shape.node, shape.node).index
        return self._drawing

    def _flipbooks(
        self, material: Material, converted: GxMaterial, changes: _Changes
    ) -> Steps[tuple[list[_Look], GxMaterial]]:
        """Encodes each picture. Returns the looks, and the material with a pass that suits all."""
        pictures, order = np.unique(changes.tracks["images"].values, axis=0, return_inverse=True)
        rest = [number for number, _ in converted.maps]
        numbers = []
        for images in pictures:
            pairs = zip(material.textures(), images, strict=True)
            shown = material.with_textures([replace(t, image=int(image)) for t, image in pairs])
            own = yield from convert_material(shown, converted.name, self._textures)
            is_whole = len(own.maps) == len(rest)  # or else an image could not be decoded
            numbers.append([number for number, _ in own.maps] if is_whole else rest)
            converted = converted._replace(
                draw_pass=max(converted.draw_pass, own.draw_pass),
                texture_alpha=converted.texture_alpha or own.texture_alpha,
            )
        rows = np.vstack([rest, np.array(numbers)[order.ravel()]])
        return [_Look("texture", i, rows[:, i : i + 1]) for i in range(len(rest))], converted


def _colors(material: Material, changes: _Changes) -> Iterator[_Look]:
    strength = material.emission_strength or 1.0
    names = *(_LIGHT if material.unlit else ["base_color"]), "alpha"
    if changes.has(*names):
        if material.unlit:
            tint = _tints(material.emission.scaled(strength), changes.light(), strength)
        else:
            tint = _tints(material.base_color, changes.values("base_color"))
        fade = _tints(opacity(material.alpha).alpha, changes.values("alpha"))
        yield _Look("tint", 0, np.hstack([tint, fade[:, :1]]), changes.holds(*names))
    if changes.has(*_LIGHT) and not material.unlit:
        glow = changes.light() / (strength if material.emission.texture else 1.0)
        yield _Look("glow", 0, glow, changes.holds(*_LIGHT))


def _constants(material: Material, changes: _Changes) -> Iterator[_Look]:
    if material.graph and (track := changes.tracks.get("constants")):
        assert track.holds is not None
        for index, term in enumerate(material.graph.terms):
            if term.kind == "constant" and term.operands:
                values = np.vstack([term.value, track.values[:, index]])[:, [0, 1, 2, 0]]
                yield _Look("constant", term.operands[0] - 1, values, track.holds[:, index].copy())


def _tints(value: Input, constants: F64, scaled_by: float = 1.0) -> F64:
    """Returns the tints that give an input these constants, beside the texture that it has."""
    return constants * split_tint(value)[1] / scaled_by if value.texture else constants


def _mappings(material: Material, converted: GxMaterial, changes: _Changes) -> Iterator[_Look]:
    if not (track := changes.tracks.get("uv_transforms")):
        return
    assert track.holds is not None
    columns: list[int] = list(range(len(material.graph_maps)))
    if not material.graph:
        names = list(material.textured_inputs())
        color = "emission" if material.unlit else "base_color"
        sources = (
            (converted.base, color if color in names else "alpha"),
            (converted.glow_map, "emission"),
        )
        columns = [names.index(name) for own, name in sources if own]
    for place, (column, (_, rest)) in enumerate(zip(columns, converted.maps, strict=True)):
        if converted.uv_sets[place] >= 0:
            frames = track.values[:, column]
            if material.graph:
                own = material.graph_maps[place]
                frames = np.array([placement(own, UvTransform(*each)) for each in frames])
            values = np.vstack([rest, frames])
            yield _Look("uvs", place, values, track.holds[:, column].copy())


def _moves_reflection(material: Material, changes: _Changes) -> bool:
    track = changes.tracks.get("uv_transforms")
    return track is not None and any(
        each.uv_set is None and not np.allclose(track.values[:, column], each.texture.transform)
        for column, each in enumerate(material.graph_maps)
    )


def _with_stages_for(look: _Look, material: GxMaterial) -> GxMaterial:
    """Readies a material for a look. White and black get no stage, so it keeps a level off them."""
    if look.kind == "glow":
        return material._replace(glow=tuple(max(srgb_byte(part), 1) for part in look.values[0]))
    if look.kind != "tint":
        return material
    *color, alpha = material.tint
    if (look.values[:, 3] != look.values[0, 3]).any():
        material, alpha = (
            material._replace(draw_pass=_native.VMD_PASSES["blended"]),
            min(alpha, 254),
        )
    return material._replace(tint=(*(min(max(part, 1), 254) for part in color), alpha))
