"""Sorts a scene's objects into plants, and each plant's objects into levels of detail."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....core.arrays import F64
from ....core.report import Error, listed
from ....snapshot import Scene
from .parts import Parts, find_parts

MAX_PLANTS = 256
MAX_LODS = 8

_LOD = re.compile(r"[_. -]LOD_?(\d{1,4})(?![a-z\d])", re.IGNORECASE)
_COPY = re.compile(r"\.\d{3,}")  # the number that Blender gives a copy
_FOOT = 0.1  # the lowest share of an object's height
_NEAR = 0.05  # of a plant's size
_WHOLE = 0.7  # of a plant's height; what is lower cannot be a level by itself

Level = dict[int, F64]  # nodes, and how far each must move to lie on the finest level


@dataclass(frozen=True)
class Plant:
    levels: list[Level]  # the finest first
    origin: F64
    instances: Mapping[int | None, list[int]]  # the nodes without meshes that each one instances

    def scene(self, whole: Scene, level: int) -> Scene:
        """Returns one level of the plant alone, about its origin."""
        shifts = self.levels[level]
        kept: set[int] = set()
        for start in shifts:
            index: int | None = start
            while index is not None and index not in kept:
                kept.update([index], self.instances.get(index, ()))
                index = whole.nodes[index].parent
        places: dict[int | None, int] = {old: new for new, old in enumerate(sorted(kept))}
        nodes = []
        for old in sorted(kept):
            node = whole.nodes[old]
            matrix, mesh = node.matrix.copy(), node.mesh if old in shifts else None
            matrix[:3, 3] += shifts.get(old, 0) - self.origin
            nodes.append(node._replace(matrix=matrix, mesh=mesh, parent=places.get(node.parent)))
        return replace(whole, nodes=tuple(nodes))


class _Tag(NamedTuple):
    base: str  # the name without its level
    level: int | None  # None for an object that all levels share


class _Piece(NamedTuple):
    node: int
    tag: _Tag
    family: str  # what is sure to belong to one plant
    points: F64  # in the world
    origin: F64
    shift: F64


def without_lod(name: str) -> str:
    return _LOD.sub("", name, count=1) or name


def find_plants(scene: Scene, sources: Mapping[str, str], *, separate: bool) -> list[Plant]:
    """Returns the plants if `separate`, or else one for the whole scene.

    `sources` names, for each part of a rig, the object that it was cut from. The list is empty if
    the scene can be baked as it is.
    """
    if not separate and not any(_LOD.search(node.name) for node in scene.nodes):
        return []
    groups = _grouped(_aligned(_pieces(scene, find_parts(scene), sources)))
    instances = defaultdict(list)
    for index, node in enumerate(scene.nodes):
        if node.instance and node.mesh is None:
            instances[node.parent].append(index)
    levels = [_levels(group) for group in groups]
    if (most := max(map(len, levels))) > MAX_LODS:
        raise Error(
            "OUT_OF_RANGE",
            f"A plant has {most} levels of detail, and a bake holds {MAX_LODS}; hide the others",
        )
    if not separate:
        joined = [
            {node: by for own in levels for node, by in own[min(level, len(own) - 1)].items()}
            for level in range(most)
        ]
        return [Plant(joined, np.zeros(3), instances)]
    if len(groups) > MAX_PLANTS:
        names = listed(scene.nodes[group[0].node].name for group in groups)
        raise Error(
            "OUT_OF_RANGE",
            f"There are {len(groups):,} plants, such as {names}, and a bake separates "
            f"{MAX_PLANTS}; select one of each kind, or parent a plant's pieces to its trunk",
        )
    return [
        Plant(own, _origin([piece for piece in group if piece.node in own[0]]), instances)
        for group, own in zip(groups, levels, strict=True)
    ]


def _tags(scene: Scene) -> list[_Tag]:
    """Returns each node's level, which its children inherit. `Oak` is level 0 of `Oak_LOD1`."""
    named = {}
    for index, node in enumerate(scene.nodes):
        if found := _LOD.search(node.name):
            copy = _COPY.match(node.name, found.end())
            named[index] = _Tag(
                node.name[: found.start()] + (copy[0] if copy else ""), int(found[1])
            )
    lacking = {tag.base for tag in named.values()} - {t.base for t in named.values() if not t.level}
    tags: list[_Tag] = []
    for index, node in enumerate(scene.nodes):
        inherited = _Tag("", None) if node.parent is None else tags[node.parent]
        tags.append(named.get(index, _Tag(node.name, 0) if node.name in lacking else inherited))
    return tags


def _pieces(scene: Scene, parts: Parts, sources: Mapping[str, str]) -> list[_Piece]:
    tags, indices = _tags(scene), {id(node): index for index, node in enumerate(scene.nodes)}
    pieces: list[_Piece] = []
    for place, (node, mesh) in enumerate(zip(parts.nodes, parts.meshes, strict=True)):
        index, parent = indices[id(node)], parts.parents[place]
        own = tags[index].base or without_lod(sources.get(node.name, parts.names[place]))
        family = own if parent == place else pieces[parent].family
        origin = node.matrix[:3, 3]
        points = mesh.positions @ node.matrix[:3, :3].T + origin
        pieces.append(_Piece(index, tags[index], family, points, origin, np.zeros(3)))
    return pieces


def _box(points: F64) -> F64:
    return np.array([points.min(axis=0), points.max(axis=0)])


def _points(pieces: Iterable[_Piece]) -> F64:
    return np.concatenate([piece.points + piece.shift for piece in pieces])


def _foot(points: F64) -> F64:
    """Returns the bounds of the lowest points."""
    heights = points[:, 2]
    return _box(points[heights <= heights.min() + _FOOT * np.ptp(heights)])


def _aligned(pieces: list[_Piece]) -> list[_Piece]:
    """Moves levels that the artist has laid side by side onto the finest one of their name."""
    by_name: dict[str, dict[int, list[_Piece]]] = defaultdict(lambda: defaultdict(list))
    for piece in pieces:
        if piece.tag.level is not None:
            by_name[piece.tag.base][piece.tag.level].append(piece)
    shifts = {}
    for base, levels in by_name.items():
        finest = levels[min(levels)]
        box = _box(_points(finest))
        for level, own in levels.items():
            offset = box.mean(axis=0) - _box(_points(own)).mean(axis=0)
            choices = np.zeros(3), finest[0].origin - own[0].origin
            misses = [np.linalg.norm(offset - choice) for choice in choices]
            is_near = min(misses) < np.ptp(box, axis=0).max() / 4
            shifts[_Tag(base, level)] = choices[int(np.argmin(misses))] if is_near else offset
    return [piece._replace(shift=shifts.get(piece.tag, piece.shift)) for piece in pieces]


def _grouped(pieces: list[_Piece]) -> list[list[_Piece]]:
    """Joins families that stand on one spot, and gives one in the air to the plant below it."""
    families = defaultdict(list)
    for piece in pieces:
        families[piece.family].append(piece)
    shapes = [(own, _points(own)) for own in families.values()]
    groups: list[list[_Piece]] = []
    all_boxes, all_feet = np.empty((2, len(shapes), 2, 3))
    for own, points in sorted(shapes, key=lambda shape: shape[1][:, 2].min()):
        box, foot = _box(points), _foot(points)
        boxes, feet = all_boxes[: len(groups)], all_feet[: len(groups)]
        sizes = boxes[:, 1] - boxes[:, 0]
        slack = _NEAR * sizes[:, 2:]
        is_floor = sizes[:, 2] < _NEAR * sizes[:, :2].min(axis=1)
        touches = _overlap(boxes, box, 2 * slack).all(axis=1) & ~is_floor
        is_raised = box[0, 2] > boxes[:, 0, 2] + _FOOT * sizes[:, 2]
        hosts = np.flatnonzero(
            touches & (is_raised | _overlap(feet, foot, slack)[:, :2].all(axis=1))
        )
        if len(hosts):
            distances = np.linalg.norm((feet[hosts] - box).mean(axis=1)[:, :2], axis=1)
            host = hosts[distances.argmin()]
            groups[host] += own
            boxes[host] = _box(np.vstack([boxes[host], box]))
        else:
            all_boxes[len(groups)], all_feet[len(groups)] = box, foot
            groups.append(own)
    return sorted(groups, key=lambda group: group[0].family)


def _overlap(boxes: F64, box: F64, slack: F64) -> NDArray[np.bool_]:
    is_met: NDArray[np.bool_] = (boxes[:, 0] - slack <= box[1]) & (boxes[:, 1] + slack >= box[0])
    return is_met


def _levels(group: list[_Piece]) -> list[Level]:
    """Objects without a level are part of every level, unless they are the missing level 0."""
    unnumbered = [piece for piece in group if piece.tag.level is None]
    plain = None
    if unnumbered and all(piece.tag.level != 0 for piece in group):
        own, whole = (np.ptp(_points(each)[:, 2]) for each in (unnumbered, group))
        plain = 0 if own >= _WHOLE * whole else None
    levels = [plain if piece.tag.level is None else piece.tag.level for piece in group]
    return [
        {p.node: p.shift for p, own in zip(group, levels, strict=True) if own in (level, None)}
        for level in sorted({level for level in levels if level is not None})
    ]


def _origin(pieces: list[_Piece]) -> F64:
    """Returns the lowest root's origin if it is at the foot or top, or else the foot's middle."""
    points = _points(pieces)
    box, foot = _box(points), _foot(points)
    slack = _NEAR * np.ptp(box, axis=0).max()
    top = np.array([[*box[0, :2], box[1, 2]], box[1]])
    origin = pieces[0].origin
    if any(_overlap(place[None], np.array([origin] * 2), slack).all() for place in (foot, top)):
        return origin
    return np.array([*foot.mean(axis=0)[:2], foot[0, 2]])
