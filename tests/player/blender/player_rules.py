"""What a player must look like, worked out from the game's numbers with none of our code.

Everything is in skin pixels, Y up, facing -Z. A quad is four rows of x, y, z, u, v, anticlockwise
from outside, with v downwards."""

from typing import NamedTuple

import numpy as np
from mathutils import Matrix

BONES = (
    "head",
    "body",
    "right_arm",
    "left_arm",
    "right_leg",
    "left_leg",
    "right_hand",
    "left_hand",
)
OUTER = ("hat", "jacket", "right_sleeve", "left_sleeve", "right_pants", "left_pants")
RANKS = ("body", "head", "right_arm", "left_arm", "right_leg", "left_leg")
GROWTH = 0.01  # for each rank, so that no two boxes share a plane


class Box(NamedTuple):
    low: tuple
    high: tuple
    offset: tuple
    bone: str
    inflate: float = 0
    mirrored: bool = False

    def quads(self):
        w, h, d = np.subtract(self.high, self.low)
        east, west = (0, d, d, d + h), (d + w, d, 2 * d + w, d + h)
        if self.mirrored:
            east, west = west, east
        faces = {  # top left, top right, bottom right, bottom left
            "110 010 000 100": (d, d, d + w, d + h),
            "111 110 100 101": east,
            "010 011 001 000": west,
            "011 111 101 001": (2 * d + w, d, 2 * d + 2 * w, d + h),
            "010 110 111 011": (d + w, d, d, 0),
            "001 101 100 000": (d + 2 * w, 0, d + w, d),
        }
        ends = np.subtract(self.low, self.inflate), np.add(self.high, self.inflate)
        quads = []
        for corners, (u1, v1, u2, v2) in faces.items():
            if self.mirrored:
                u1, u2 = u2, u1
            points = [[ends[int(c)][i] for i, c in enumerate(word)] for word in corners.split()]
            uvs = np.add([(u1, v1), (u2, v1), (u2, v2), (u1, v2)], self.offset)
            quads.append(np.hstack([points, uvs])[[0, 3, 2, 1]])
        return np.array(quads)


def boxes(kind):
    """By the names of the objects, for "classic", "slim" or "legacy"."""
    side, top = (7, 23.5) if kind == "slim" else (8, 24)
    table = [
        ((-4, 24, -4), (4, 32, 4), (0, 0), (32, 0)),
        ((-4, 12, -2), (4, 24, 2), (16, 16), (16, 32)),
        ((4, top - 12, -2), (side, top, 2), (40, 16), (40, 32)),
        ((-side, top - 12, -2), (-4, top, 2), (32, 48), (48, 48)),
        ((-0.1, 0, -2), (3.9, 12, 2), (0, 16), (0, 32)),
        ((-3.9, 0, -2), (0.1, 12, 2), (16, 48), (0, 48)),
    ]
    found = {}
    for bone, cover, (low, high, base, outer) in zip(BONES[:6], OUTER, table, strict=True):
        growth = GROWTH * RANKS.index(bone)
        mirrored = kind == "legacy" and bone.startswith("left")
        offset = found[bone.replace("left", "right")].offset if mirrored else base
        found[bone] = Box(low, high, offset, bone, growth, mirrored)
        if kind != "legacy" or cover == "hat":
            found[cover] = Box(low, high, outer, bone, growth + (0.5 if cover == "hat" else 0.25))
    return found


def pivots(kind):
    x, y = (5.5, 21.5) if kind == "slim" else (6, 22)
    points = [(0, 24, 0), (0, 24, 0), (5, y, 0), (-5, y, 0), (1.9, 12, 0), (-1.9, 12, 0)]
    return dict(zip(BONES, np.array([*points, (x, y - 10, 0), (-x, y - 10, 0)]), strict=True))


def move(offset):
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def turn(x=0, y=0, z=0):
    rx, ry, rz = (
        np.array(Matrix.Rotation(np.radians(angle), 4, axis))
        for angle, axis in zip((x, y, z), "XYZ", strict=True)
    )
    return rz @ ry @ rx


def scaled(factor):
    return np.diag([*np.broadcast_to(factor, 3), 1])


def transformed(matrix, points):
    """Columns after the third are kept."""
    points = np.array(points, float)
    points[..., :3] = points[..., :3] @ matrix[:3, :3].T + matrix[:3, 3]
    return points


def local(pose, bone, pivot, rest=(0, 0, 0)):
    entry = next((entry for entry in pose["bones"] if entry["bone"] == bone), {})
    rotation = turn(*np.add(rest, entry.get("rotation", 0)))
    return move(entry.get("translation", 0)) @ move(pivot) @ rotation @ move(np.negative(pivot))


def world(kind, pose, bone):
    own = local(pose, bone, pivots(kind)[bone])
    return world(kind, pose, bone.replace("hand", "arm")) @ own if "hand" in bone else own


def held(kind, pose, bone="right_hand", offset=(0, 0, 0), rotation=(0, 0, 0), scale=1):
    """From an item's space to the player's."""
    placement = turn(*rotation) @ move(offset) @ scaled(scale)
    return world(kind, pose, bone) @ move(pivots(kind)[bone]) @ placement


def posed_quads(kind, pose):
    return {
        name: transformed(world(kind, pose, box.bone), box.quads())
        for name, box in boxes(kind).items()
    }


def pose_of(**rotations):
    return {"bones": [{"bone": bone, "rotation": angles} for bone, angles in rotations.items()]}


def random_pose(seed, bones=BONES):
    """Leaves one bone out, and gives another no translation."""
    random = np.random.default_rng(seed)
    entries = [
        {
            "bone": str(bone),
            "rotation": random.uniform(-360, 360, 3).tolist(),
            "translation": random.uniform(-8, 8, 3).tolist(),
        }
        for bone in random.permutation(bones)[1:]
    ]
    del entries[0]["translation"]
    return {"name": "random", "bones": entries}


REST = pose_of()
PRESETS = {
    "idle": REST,
    "walk": pose_of(
        right_arm=(30, 0, 0), left_arm=(-30, 0, 0), right_leg=(-30, 0, 0), left_leg=(30, 0, 0)
    ),
    "hold": pose_of(head=(-10, 0, 0), right_arm=(40, 0, 0)),
    "wave": pose_of(right_arm=(0, 0, 5), left_arm=(0, 0, -150)),
    "sit": pose_of(
        right_arm=(36, 0, 0), left_arm=(36, 0, 0), right_leg=(81, -18, 4.5), left_leg=(81, 18, -4.5)
    ),
    "bow": pose_of(right_arm=(90, 5.7, 0), left_arm=(90, -28.6, 0)),
    "sneak": {
        "bones": [
            {"bone": bone, "rotation": (angle, 0, 0), "translation": translation}
            for bones, angle, translation in [
                (["body"], -28.6, (0, -3.2, 0)),
                (["right_arm", "left_arm"], -22.9, (0, -3.2, 0)),
                (["head"], 0, (0, -4.2, 0)),
                (["right_leg", "left_leg"], 0, (0, -0.2, 4)),
            ]
            for bone in bones
        ]
    },
}
