"""Plants joined into one mesh, with the true rig of every part. Metres, Z up, no Blender."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from tests.snapshots import fan_triangles, mesh_of

UP = np.array([0.0, 0.0, 1.0])
TARGETS = {"parents": 0.98, "pivots": 0.95, "axes": 0.95}
MEASURING_SEED = 100  # tune on lower seeds only


class Limb(NamedTuple):
    """How the tubes of one level grow. Pairs are ranges."""

    kind: str
    length: tuple  # as a share of the parent's; in metres for a root
    angle: tuple  # in degrees, from the parent
    along: tuple = (0.2, 0.95)  # where on the parent
    droop: float = 0  # the pull of gravity over the whole length; below 0 it rises
    wobble: float = 0.25
    slenderness: float = 45  # length over radius
    sides: tuple = (3, 6)
    rings: int = 5
    whorl: int = 1  # how many start at one height


class Species(NamedTuple):
    limbs: tuple
    counts: dict  # of each level's tubes, by the number of parts; the rest are leaves
    leaf_length: tuple
    leaf_width: float  # as a share of the length


SPECIES = {
    "broadleaf": Species(
        (
            Limb("trunk", (4, 6), (0, 6), slenderness=28, sides=(8, 12), rings=10),
            Limb("branch", (0.35, 0.6), (35, 75), (0.3, 0.95), -0.4, 0.4, sides=(5, 8), rings=7),
            Limb("twig", (0.25, 0.5), (30, 70), wobble=0.4, slenderness=60),
        ),
        {100: (1, 6, 24), 1000: (1, 18, 180), 5000: (1, 36, 760)},
        (0.12, 0.3),
        0.6,
    ),
    "conifer": Species(
        (
            Limb("trunk", (7, 10), (0, 2), wobble=0.05, slenderness=45, sides=(6, 12), rings=12),
            Limb("branch", (0.25, 0.32), (75, 100), (0.15, 0.95), 0.25, 0.15, 60, whorl=5),
            Limb("twig", (0.2, 0.35), (40, 65), droop=0.2, slenderness=70, sides=(3, 4), rings=3),
        ),
        {100: (1, 20, 20), 1000: (1, 60, 240), 5000: (1, 100, 1100)},
        (0.2, 0.4),
        0.45,
    ),
    "willow": Species(
        (
            Limb("trunk", (4, 5), (0, 10), slenderness=18, sides=(8, 12), rings=8),
            Limb("branch", (0.6, 0.9), (25, 60), (0.5, 0.95), 1.1, sides=(5, 8), rings=9),
            Limb("strand", (0.5, 0.9), (40, 80), (0.3, 0.98), 7, 0.2, 220, (3, 4), 10),
        ),
        {100: (1, 5, 20), 1000: (1, 12, 110), 5000: (1, 20, 380)},
        (0.1, 0.2),
        0.22,
    ),
    "bush": Species(
        (
            Limb("stem", (1.2, 2), (5, 45), droop=0.2, wobble=0.4, slenderness=70, sides=(4, 7)),
            Limb("branch", (0.3, 0.5), (25, 60), (0.25, 0.9), -0.2, 0.4, 70),
            Limb("twig", (0.3, 0.6), (30, 70), slenderness=70, sides=(3, 4), rings=3),
        ),
        {100: (4, 12, 16), 1000: (9, 54, 170), 5000: (16, 160, 800)},
        (0.05, 0.12),
        0.6,
    ),
    "palm": Species(
        (
            Limb("trunk", (5, 7), (0, 12), slenderness=30, sides=(8, 12), rings=12),
            Limb("frond", (0.4, 0.55), (15, 95), (0.92, 0.995), 1.5, 0.1, 110, (3, 5), 10),
        ),
        {100: (1, 7), 1000: (1, 18), 5000: (1, 42)},
        (0.35, 0.6),
        0.09,
    ),
}
SHAPES = (*SPECIES, "grass")


class Part(NamedTuple):
    kind: str
    parent: int
    line: np.ndarray  # its middle, from the contact to the tip
    positions: np.ndarray
    faces: list
    radii: np.ndarray = None  # of a tube, along the line


@dataclass(frozen=True)
class Tree:
    """Parts are numbered by their first face."""

    positions: np.ndarray
    faces: list
    face_parts: np.ndarray
    kinds: np.ndarray
    parents: np.ndarray
    contacts: np.ndarray  # the middle of the end that it grows from
    axes: np.ndarray  # from there to the tip
    lengths: np.ndarray  # along its curve

    def mesh(self):
        return triangulated(self.positions, self.faces)


class Score(NamedTuple):
    parents: float
    pivots: float
    axes: float

    def meets_targets(self):
        return all(getattr(self, name) >= least for name, least in TARGETS.items())

    def __str__(self):
        return ", ".join(f"{name} {share:.1%}" for name, share in self._asdict().items())


def triangulated(positions, faces):
    return mesh_of(positions, faces, "Tree", triangles=fan_triangles(mesh_of(positions, faces)))


def hits(tree, foliage):
    """For each part, whether its parent, its pivot and its axis are right, as (3, parts)."""
    assert len(foliage.faces) == len(tree.parents), "parts were joined or torn"
    for index, faces in enumerate(foliage.faces):
        assert (tree.face_parts[faces] == index).all()
    distances = np.linalg.norm(foliage.matrices[:, :3, 3] - tree.contacts, axis=1)
    cosines = (foliage.matrices[:, :3, 0] * tree.axes).sum(axis=1)
    return np.array(
        [
            foliage.parents == tree.parents,
            distances <= 0.05 * tree.lengths,
            cosines >= np.cos(np.radians(30)),
        ]
    )


def score(tree, foliage, kind=None):
    right = hits(tree, foliage)
    return Score(*(right[:, tree.kinds == kind] if kind else right).mean(axis=1).tolist())


@cache
def grow(shape, count, seed):
    """`count` is 100, 1,000 or 5,000. The result is shared: do not change it."""
    random = np.random.default_rng([SHAPES.index(shape), count, seed])
    parts = _grass(random, count) if shape == "grass" else _woody(random, shape, count)
    return _joined(random, parts)


def _unit(vector):
    return vector / np.sqrt(vector @ vector)


def _cross(a, b):
    """For single vectors, where numpy's is slow."""
    (x, y, z), (u, v, w) = a.tolist(), b.tolist()
    return np.array([y * w - z * v, z * u - x * w, x * v - y * u])


def _across(direction, turn):
    """A unit vector square to the direction; level at a turn of 0."""
    side = _unit(_cross(direction, UP if abs(direction[2]) < 0.999 else np.array([1.0, 0, 0])))
    return side * np.cos(turn) + _cross(direction, side) * np.sin(turn)


def _tilted(direction, towards, degrees):
    return direction * np.cos(np.radians(degrees)) + towards * np.sin(np.radians(degrees))


def _length(line):
    return np.linalg.norm(np.diff(line, axis=0), axis=1).sum()


def _curve(random, start, direction, length, rings, droop, wobble):
    points, steps = [start], rings - 1
    for noise in random.normal(size=(steps, 3)) * wobble / np.sqrt(3 * steps):
        points.append(points[-1] + direction * length / steps)
        direction = _unit(direction + noise - UP * droop / steps)
        # What hangs low trails above the ground.
        if direction[2] < 0 and points[-1][2] + direction[2] * length / steps < 0.15:
            direction = _unit(direction * (1, 1, 0))
    return np.array(points)


def _site(part, along):
    """The point, direction and radius at a share of a tube's length."""
    ring, rest = divmod(along * (len(part.line) - 1), 1)
    ring = int(ring)
    step = part.line[ring + 1] - part.line[ring]
    radius = part.radii[ring] * (1 - rest) + part.radii[ring + 1] * rest
    return part.line[ring] + step * rest, _unit(step), radius


def _tube(random, line, radii, sides, caps, seam):
    turns = np.arange(sides) * 2 * np.pi / sides
    if seam:
        turns = np.append(turns, 0)
    tangents = np.gradient(line, axis=0)
    side, rings = _across(_unit(tangents[0]), random.uniform(0, 7)), []
    for point, tangent, radius in zip(line, map(_unit, tangents), radii, strict=True):
        side = _unit(side - tangent * (side @ tangent))
        circle = np.outer(np.cos(turns), side) + np.outer(np.sin(turns), _cross(tangent, side))
        rings.append(point + radius * circle)
    width = len(turns)
    last = width * (len(line) - 1)
    faces = [
        (ring + i, ring + (i + 1) % width, ring + width + (i + 1) % width, ring + width + i)
        for ring in range(0, last, width)
        for i in range(sides)
    ]
    if caps in ("tip", "both"):
        faces.append(tuple(range(last, last + sides)))
    if caps == "both":
        faces.append(tuple(range(sides))[::-1])
    return np.concatenate(rings), faces


def _strip(line, side, widths):
    edges = np.outer(widths, side) / 2
    faces = [(i, i + 1, i + 3, i + 2) for i in range(0, 2 * len(line) - 2, 2)]
    return np.stack([line - edges, line + edges], axis=1).reshape(-1, 3), faces


# Vertices as (along, across, out of the plane), and faces.
CARDS = {
    "quad": ([(0, -0.5, 0), (1, -0.5, 0), (1, 0.5, 0), (0, 0.5, 0)], [(0, 1, 2, 3)]),
    "diamond": ([(0, 0, 0), (0.4, -0.5, 0), (1, 0, 0), (0.4, 0.5, 0)], [(0, 1, 2, 3)]),
    "folded": (
        [(0, 0, 0), (1, 0, 0), (0, -0.5, 0.2), (1, -0.5, 0.2), (0, 0.5, 0.2), (1, 0.5, 0.2)],
        [(0, 2, 3, 1), (0, 1, 5, 4)],
    ),
}


def _leaf(random, shape, card, parent, twig, inset):
    species = SPECIES[shape]
    point, tangent, radius = _site(twig, random.uniform(0.15, 0.999))
    # Leaflets lie in two rows; other leaves stand all round their twig.
    in_rows = random.integers(2) * np.pi + random.normal(0, 0.15)
    outward = _across(tangent, in_rows if shape == "palm" else random.uniform(0, 2 * np.pi))
    direction = _unit(_tilted(tangent, outward, random.uniform(35, 80)) - 0.2 * UP)
    side = _across(direction, random.normal(0, 0.6))
    length = random.uniform(*species.leaf_length)
    width = length * species.leaf_width
    start = point + outward * radius * inset
    corners, faces = CARDS[card]
    frame = np.array([direction * length, side * width, _cross(side, direction) * width])
    line = np.array([start, start + frame[0]])
    return Part(f"{card} leaf", parent, line, start + np.array(corners) @ frame, faces)


def _limb_start(random, limb, host, place, siblings):
    """Which way a child leaves its host, and at what share of the length."""
    if limb.whorl > 1:
        height = (place // limb.whorl + 0.5) / (siblings / limb.whorl)
        along = np.interp(height, (0, 1), limb.along) + random.normal(0, 0.002)
        turn = 2 * np.pi * place / limb.whorl + place // limb.whorl + random.normal(0, 0.15)
    else:
        along, turn = random.uniform(*limb.along), 2.4 * place + random.normal(0, 0.4)
    return _across(_site(host, along)[1], turn), along


def _woody(random, shape, count):
    species, parts, hosts = SPECIES[shape], [], []
    for limb, number in zip(species.limbs, species.counts[count], strict=True):
        # One generator or artist makes a whole level the same way.
        caps, seam = random.choice(["none", "tip", "both"]), random.random() < 0.5
        inset = random.choice([0, 0.9])  # on the parent's centre line, or at its surface
        taper = 0.7 if (shape, limb.kind) == ("palm", "trunk") else random.uniform(0.12, 0.4)
        first = len(parts)
        for index in range(number):
            length, angle = random.uniform(*limb.length), random.uniform(*limb.angle)
            if hosts:
                parent, place = hosts[index % len(hosts)], index // len(hosts)
                host = parts[parent]
                outward, along = _limb_start(random, limb, host, place, number / len(hosts))
                point, tangent, room = _site(host, along)
                start = point + outward * room * inset
                length *= _length(host.line) * (1.1 - along * (0.9 if limb.whorl > 1 else 0.35))
            else:
                parent, tangent, room = -1, UP, np.inf
                outward = _across(UP, 2.4 * index + random.normal(0, 0.3))
                start = outward * 0.08 * np.sqrt(index) - UP * random.uniform(0, 0.03)
            direction = _tilted(tangent, outward, angle)
            line = _curve(random, start, direction, length, limb.rings, limb.droop, limb.wobble)
            radii = min(length / limb.slenderness, 0.75 * room) * np.linspace(1, taper, len(line))
            sides = random.integers(*limb.sides, endpoint=True)
            tube = _tube(random, line, radii, sides, caps, seam)
            parts.append(Part(limb.kind, parent, line, *tube, radii))
        bearers, hosts = hosts, list(range(first, len(parts)))
    cards, inset = random.choice(list(CARDS), 2).tolist(), random.choice([0, 0.9])
    while len(parts) < count:
        on_branch = len(species.limbs) > 2 and random.random() < 0.08
        choices = bearers if on_branch else hosts
        parent = choices[random.integers(len(choices))]
        parts.append(_leaf(random, shape, cards[random.integers(2)], parent, parts[parent], inset))
    return parts


def _grass(random, count):
    """Bent blades in tufts, and pairs of upright cards that cross. Every part is a root."""
    parts, reach = [], 0.03 * np.sqrt(count)
    for _ in range(count // 10):
        start = np.append(random.uniform(-reach, reach, 2), random.uniform(-0.02, 0))
        line = np.array([start, start + UP * random.uniform(0.3, 0.6)])
        turn, width = random.uniform(0, np.pi), random.uniform(0.25, 0.6)
        for side in (_across(UP, turn), _across(UP, turn + np.pi / 2)):
            parts.append(Part("crossed card", -1, line, *_strip(line, side, [width, width])))
    tufts = random.uniform(-reach, reach, (count // 12, 2))
    while len(parts) < count:
        spot = tufts[random.integers(len(tufts))] + random.normal(0, 0.03, 2)
        start = np.append(spot, random.uniform(-0.02, 0))
        lean = _across(UP, random.uniform(0, 2 * np.pi))
        direction = _tilted(UP, lean, random.uniform(2, 30))
        length, droop = random.uniform(0.2, 0.6), random.uniform(0.3, 1.8)
        line = _curve(random, start, direction, length, 5, droop, 0.1)
        widths = random.uniform(0.008, 0.02) * np.array([1, 1, 0.8, 0.5, 0.1])
        parts.append(Part("blade", -1, line, *_strip(line, _cross(UP, lean), widths)))
    return parts


def _joined(random, parts):
    """Neither the order of parts, nor of their faces, vertices or corners, tells anything."""
    order = random.permutation(len(parts))
    new_numbers = np.append(np.argsort(order), -1)
    parts = [parts[index] for index in order]
    positions = np.concatenate([part.positions for part in parts]).astype(np.float32)
    shuffle = random.permutation(len(positions))
    places, faces, offset = np.argsort(shuffle).tolist(), [], 0
    for part in parts:
        for index in random.permutation(len(part.faces)).tolist():
            face = [places[offset + vertex] for vertex in part.faces[index]]
            lowest = face.index(min(face))
            faces.append(face[lowest:] + face[:lowest])
        offset += len(part.positions)
    return Tree(
        positions[shuffle],
        faces,
        np.repeat(np.arange(len(parts)), [len(part.faces) for part in parts]),
        np.array([part.kind for part in parts]),
        new_numbers[[part.parent for part in parts]],
        np.array([part.line[0] for part in parts]),
        np.array([_unit(part.line[-1] - part.line[0]) for part in parts]),
        np.array([_length(part.line) for part in parts]),
    )
