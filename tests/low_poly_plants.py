"""Plants built as the artists of low-poly kits build them. Metres, Z up, no Blender."""

from typing import NamedTuple

import numpy as np

from tests.trees import UP, triangulated

ROOT, CHILD, STILL, ANY = "root", "child", "still", "any"


class Piece(NamedTuple):
    role: str
    points: np.ndarray
    faces: list
    start: tuple | None = None  # where its pivot belongs, if that is clear


def heading(turn, rise=0.0):
    return np.array([np.cos(turn) * np.cos(rise), np.sin(turn) * np.cos(rise), np.sin(rise)])


def tube(role, line, radii, sides=7, *, caps=True):
    line = np.asarray(line, float)
    turns, points, side = np.arange(sides) * 2 * np.pi / sides, [], np.array([0.83, 0.55, 0.09])
    ways = np.gradient(line, axis=0) if np.ptp(line[:, :2], axis=0).any() else [UP] * len(line)
    for point, way, radius in zip(line, ways, np.broadcast_to(radii, len(line)), strict=True):
        along = way / np.linalg.norm(way)
        side = side - along * (side @ along)
        side /= np.linalg.norm(side)
        circle = np.outer(np.cos(turns), side) + np.outer(np.sin(turns), np.cross(along, side))
        points.append(point + radius * circle)
    last = sides * (len(line) - 1)
    faces = [
        (ring + i, ring + (i + 1) % sides, ring + sides + (i + 1) % sides, ring + sides + i)
        for ring in range(0, last, sides)
        for i in range(sides)
    ]
    ends = [tuple(range(sides))[::-1], tuple(range(last, last + sides))] if caps else []
    return Piece(role, np.concatenate(points), faces + ends, tuple(line[0]))


def lathe(role, at, profile, sides=8, *, caps=True):
    """`profile` has rings of (radius, height)."""
    radii, heights = np.transpose(profile)
    piece = tube(role, np.add(at, np.outer(heights, UP)), radii, sides, caps=caps)
    return piece._replace(start=None)


def blob(random, role, center, radii):
    turns = np.linspace(0.25, np.pi - 0.25, 6)
    ball = lathe(role, (0, 0, 0), np.c_[np.sin(turns), -np.cos(turns)])
    rough = ball.points * random.uniform(0.92, 1.08, (len(ball.points), 1))
    return ball._replace(points=rough * radii + center)


def arc(start, turn, rise, length, droop, steps=6):
    ways = [heading(turn, rise - droop * step / steps) * length / steps for step in range(steps)]
    return np.cumsum([start, *ways], axis=0)


def frond(role, start, turn, rise, length, droop, widths):
    line = arc(start, turn, rise, length, droop)
    edges = np.outer(np.broadcast_to(widths, len(line)), heading(turn + np.pi / 2)) / 2
    faces = [(i, i + 1, i + 3, i + 2) for i in range(0, 2 * len(line) - 2, 2)]
    return Piece(role, np.stack([line - edges, line + edges], 1).reshape(-1, 3), faces, line[0])


def cards(random, role, center, radii, count, size):
    for _ in range(count):
        out = random.normal(size=3)
        middle = center + out / np.linalg.norm(out) * random.uniform(0.5, 1) * radii
        sides = np.linalg.qr(random.normal(size=(3, 3)))[0][:2] * size * random.uniform(0.4, 0.6)
        corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) @ sides
        yield Piece(role, middle + corners, [(0, 1, 2, 3)])


def around(random, count):
    return (np.arange(count) + random.uniform(-0.3, 0.3, count)) * 2 * np.pi / count


def trunk(random, at=(0, 0, 0), height=3.0, lean=0.05, radius=0.16):
    """Returns the piece and its top."""
    line = arc(at, random.uniform(0, 7), np.pi / 2 - lean, height, random.uniform(0, 0.2))
    return tube(ROOT, line, radius * np.linspace(1, 0.55, 7)), line[-1]


LEAF = np.array([0.06, 0.5, 0.9, 1, 0.85, 0.5, 0.05])


def ball_tree(random, at=(0, 0, 0), lean=0.05):
    stem, top = trunk(random, at, random.uniform(2, 3.5), lean)
    yield stem
    yield blob(random, CHILD, top + 0.3 * UP, random.uniform(0.8, 1.3, 3))
    for turn in around(random, 3):
        yield blob(random, CHILD, top + heading(turn, random.uniform(0, 1)), 0.6)


def leaning_tree(random):
    return ball_tree(random, lean=random.uniform(0.4, 0.7))


def several_trunks(random):
    for turn in around(random, 3):
        yield from ball_tree(random, 0.6 * heading(turn), 0.2)


def rooted_tree(random):
    yield from ball_tree(random)
    for turn in around(random, 4):
        line = arc(0.15 * UP, turn, -0.3, random.uniform(0.6, 0.9), 0.4)
        yield tube(STILL, line, np.linspace(0.08, 0.015, 7))


def tree_on_a_floor(random):
    yield from ball_tree(random)
    yield lathe(STILL, (0, 0, 0), [(3, -0.2), (3, 0.02)], 4)
    for turn in around(random, 2):
        yield blob(random, STILL, 1.2 * heading(turn), random.uniform(0.25, 0.5, 3))


def fir(random, *, caps=True):
    yield lathe(ROOT, (0, 0, 0), [(0.25, 0), (0.2, random.uniform(0.8, 1.1))])
    for tier in range(4):
        profile = [(1.3 - 0.25 * tier, 0), (0.02, random.uniform(1.1, 1.3))]
        yield lathe(CHILD, (0.6 + 0.7 * tier) * UP, profile, caps=caps)


def fir_of_open_cones(random):
    return fir(random, caps=False)


def willow(random):
    stem, top = trunk(random)
    yield stem
    yield blob(random, CHILD, top, (1.4, 1.4, 0.7))
    for turn in around(random, 14):
        start = top + 1.15 * heading(turn)
        yield frond(CHILD, start, turn, -1.2, random.uniform(2, 2.9), 0.4, 0.25)


def palm_of_segments(random):
    line = arc((0, 0, 0), random.uniform(0, 7), 1.5, 4, 0.4, 9)
    for index in range(9):
        ends = line[index], line[index] + 1.15 * (line[index + 1] - line[index])
        yield tube(CHILD if index else ANY, ends, (0.13, 0.2))._replace(start=None)
    for turn in around(random, 7):
        yield frond(CHILD, line[-1], turn, random.uniform(0.3, 0.9), 2, 1.6, 0.6 * LEAF)
    for turn in around(random, 3):
        yield blob(random, CHILD, line[-1] + 0.25 * heading(turn, -0.6), 0.13)


def bamboo(random):
    for turn in around(random, 3):
        for index in range(random.integers(5, 8)):
            start = 0.3 * heading(turn) + 0.5 * index * UP
            yield tube(CHILD if index else ROOT, [start, start + 0.5 * UP], (0.04, 0.046))
            if index > 1:
                yield frond(CHILD, start + 0.4 * UP, random.uniform(0, 7), 0.6, 0.5, 1, 0.08 * LEAF)


def saguaro(random):
    body = [(0.25, 0), (0.3, 0.8), (0.3, 1.9), (0.2, 2.2), (0.05, 2.3)]
    yield lathe(ROOT, (0, 0, 0), body)
    for turn in around(random, 2):
        line = arc(random.uniform(0.7, 1.2) * UP + 0.2 * heading(turn), turn, 0, 1, -1.9)
        yield tube(CHILD, line, [0.14] * 6 + [0.07])


def prickly_pear(random):
    yield blob(random, ROOT, 0.3 * UP, (0.25, 0.08, 0.33))
    for side in (-1, 1):
        yield blob(random, CHILD, (0.22 * side, 0, 0.7), (0.18, 0.06, 0.26))
        yield blob(random, CHILD, (0.3 * side, 0, 1.05), (0.12, 0.05, 0.18))


def flower(random, at=(0, 0, 0)):
    stem, top = trunk(random, at, random.uniform(0.4, 0.6), 0.1, 0.008)
    yield stem
    yield blob(random, CHILD, top, (0.025, 0.025, 0.015))
    for turn in around(random, 6):
        yield frond(CHILD, top + 0.02 * heading(turn), turn, 0.4, 0.08, 0.5, 0.04 * LEAF)
    for turn in around(random, 3):
        yield frond(ANY, at, turn, 1, 0.25, 1.4, 0.05 * LEAF)


def pot(random):
    top = random.uniform(0.15, 0.2)
    profile = [(0.12, 0), (top, 0.25), (top - 0.02, 0.25), (top - 0.03, 0.1)]
    yield lathe(STILL, (0, 0, 0), profile)
    yield lathe(STILL, (0, 0, 0), [(top - 0.025, 0.21), (0.01, 0.22)], caps=False)


def potted_flower(random):
    yield from pot(random)
    yield from flower(random, 0.2 * UP)


def potted_cactus(random):
    yield from pot(random)
    yield blob(random, ROOT, 0.36 * UP, (0.1, 0.1, 0.18))


def potted_leaves_on_stalks(random):
    yield from pot(random)
    widths = 0.01, 0.01, 0.01, 0.01, 0.3, 0.26, 0.02
    for turn in around(random, 5):
        start = 0.2 * UP + 0.04 * heading(turn)
        yield frond(ROOT, start, turn, 1.5, random.uniform(0.5, 0.8), 1.9, widths)


def trailing_plant(random):
    yield from pot(random)
    for turn in around(random, 7):
        start = 0.21 * UP + 0.04 * heading(turn)
        yield frond(ROOT, start, turn, 1.2, random.uniform(0.6, 0.75), 3.2, 0.06 * LEAF)


def mushrooms(random):
    for turn in around(random, 3):
        size, at = random.uniform(0.5, 1), 0.3 * heading(turn)
        yield lathe(ROOT, at, size * np.array([(0.06, 0), (0.07, 0.08), (0.045, 0.3)]))
        yield lathe(CHILD, at, size * np.array([(0.2, 0.27), (0.15, 0.36), (0.03, 0.41)]))


def fern(random):
    for turn in around(random, 9):
        start = 0.03 * heading(turn) + random.uniform(0, 0.05) * UP
        yield frond(ROOT, start, turn, random.uniform(0.6, 1.2), 0.8, 2, 0.2 * LEAF)


def grass_tuft(random):
    for turn in around(random, 12):
        start = random.uniform(0.01, 0.1) * heading(turn)
        yield frond(ROOT, start, turn, 1.45, random.uniform(0.2, 0.5), 1, np.linspace(0.03, 0, 7))


def card_bush(random):
    return cards(random, ANY, 0.55 * UP, (0.7, 0.7, 0.5), 120, 0.35)


def ball_bush(random):
    yield blob(random, ROOT, 0.45 * UP, (0.7, 0.7, 0.55))
    yield from cards(random, CHILD, 0.6 * UP, (0.8, 0.8, 0.5), 40, 0.2)


def card_tree(random):
    stem, top = trunk(random)
    yield stem
    yield from cards(random, CHILD, top, (1.2, 1.2, 0.9), 150, 0.7)


def one_piece_tree(random):
    low = random.uniform(0.4, 1.2)
    tiers = [(1, low), (0.3, low + 1), (0.75, low + 0.95), (0.01, low + 2.2)]
    yield lathe(ROOT, (0, 0, 0), [(0.2, 0), (0.14, low + 0.1), *tiers])._replace(start=(0, 0, 0))


def stump_with_a_shoot(random):
    yield lathe(STILL, (0, 0, 0), [(0.5, 0), (0.35, 0.15), (0.33, 0.45)])
    stem, top = trunk(random, (0.1, 0, 0.43), 0.7, 0.2, 0.02)
    yield stem
    for turn in around(random, 3):
        yield frond(CHILD, top, turn, 0.5, 0.25, 1, 0.1 * LEAF)


KINDS = {
    kind.__name__: kind
    for kind in (
        *(ball_tree, leaning_tree, several_trunks, rooted_tree, tree_on_a_floor, card_tree),
        *(fir, fir_of_open_cones, one_piece_tree, willow, palm_of_segments, bamboo),
        *(saguaro, prickly_pear, flower, mushrooms, fern, grass_tuft, card_bush, ball_bush),
        *(potted_flower, potted_cactus, potted_leaves_on_stalks, trailing_plant),
        stump_with_a_shoot,
    )
}


def build(kind, seed):
    """Returns the pieces in any order, turned about Z, and their mesh."""
    random = np.random.default_rng(seed)
    turn = random.uniform(0, 7)
    rotation = np.array([heading(turn), heading(turn + np.pi / 2), UP])
    pieces = [
        Piece(role, points @ rotation, faces, None if start is None else np.dot(start, rotation))
        for role, points, faces, start in KINDS[kind](random)
    ]
    pieces = [pieces[index] for index in random.permutation(len(pieces))]
    return pieces, joined(random, pieces)


def crown_of_cards(count):
    """One trunk in a crown whose size is the same for any count."""
    random = np.random.default_rng(0)
    stem, top = trunk(random)
    return joined(random, [stem, *cards(random, CHILD, top, 1, count, 0.7)])


def joined(random, pieces):
    faces, first = [], 0
    for piece in pieces:
        order = random.permutation(len(piece.faces))
        faces += [[first + vertex for vertex in piece.faces[index]] for index in order]
        first += len(piece.points)
    return triangulated(np.concatenate([piece.points for piece in pieces]), faces)
