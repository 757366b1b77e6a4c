"""The player's measurements, in pixels."""

from typing import NamedTuple

from ....core.arrays import Vec2, Vec3
from .model import Joint

SLIM_ARM_DROP = 0.5  # as in older versions of the game
MAX_MITRE = 1.5  # how much a folded joint may widen; more would make it a spike


class Limb(NamedTuple):
    """A bone, with the boxes of its base layer and its outer layer."""

    name: str
    outer_name: str
    low: Vec3
    high: Vec3
    pivot: Vec3
    uv_origins: tuple[Vec2, Vec2]  # of the base box and the outer box
    rank: int  # where boxes share a plane, the higher one shows
    lower_half: str = ""  # the name of its forearm or shin bone
    inflation: float = 0.25

    @property
    def mitre(self) -> str:
        """The name of the bone that carries its elbow or knee."""
        return self.name.replace("_arm", "_elbow").replace("_leg", "_knee")

    def mirrored(self, uv_origins: tuple[Vec2, Vec2]) -> "Limb":
        (x0, y0, z0), (x1, y1, z1), (x, y, z) = self.low, self.high, self.pivot
        return Limb(
            self.name.replace("right", "left"),
            self.outer_name.replace("right", "left"),
            (-x1, y0, z0),
            (-x0, y1, z1),
            (-x, y, z),
            uv_origins,
            self.rank + 1,
            self.lower_half.replace("right", "left"),
        )

    def on_axis(self, height: float) -> Vec3:
        """Returns a point on the box's vertical axis. `height` is 0 at the bottom, 1 at the top."""
        (x0, y0, _), (x1, y1, _) = self.low, self.high
        return (x0 + x1) / 2, y0 + height * (y1 - y0), 0.0


def limbs(slim: bool) -> list[Limb]:
    """Returns the six limbs, in the order of PLAYER_BONES."""
    drop = SLIM_ARM_DROP * slim
    arm = Limb(
        "right_arm",
        "right_sleeve",
        (4, 12 - drop, -2),
        (8 - slim, 24 - drop, 2),
        (5, 22 - drop, 0),
        ((40, 16), (40, 32)),
        2,
        "right_forearm",
    )
    leg = Limb(
        "right_leg",
        "right_pants",
        (-0.1, 0, -2),
        (3.9, 12, 2),
        (1.9, 12, 0),
        ((0, 16), (0, 32)),
        4,
        "right_shin",
    )
    return [
        Limb("head", "hat", (-4, 24, -4), (4, 32, 4), (0, 24, 0), ((0, 0), (32, 0)), 1, "", 0.5),
        Limb("body", "jacket", (-4, 12, -2), (4, 24, 2), (0, 24, 0), ((16, 16), (16, 32)), 0),
        arm,
        arm.mirrored(((32, 48), (48, 48))),
        leg,
        leg.mirrored(((16, 48), (0, 48))),
    ]


def joints(parts: list[Limb], bends: bool) -> list[Joint]:
    """Returns a joint for each limb, in the limbs' order, then the lower halves and hands.

    Last come the mitres, which point from a limb's end up to its elbow or knee.
    """
    result = []
    for limb in parts:
        is_head = limb.name == "head"
        end = limb.on_axis(1 if is_head else 0.5 if bends and limb.lower_half else 0)
        length = abs(end[1] - limb.pivot[1])
        result.append(Joint(limb.name, None, limb.pivot, length=length, points_down=not is_head))
    for index, limb in enumerate(parts):
        last = index
        if bends and limb.lower_half:
            last = len(result)
            result.append(
                Joint(limb.lower_half, index, limb.on_axis(0.5), length=6, points_down=True)
            )
        if limb.name.endswith("_arm"):
            hand = limb.name.replace("arm", "hand")
            result.append(Joint(hand, last, limb.on_axis(0), length=2, points_down=True))
    return result + [
        Joint(limb.mitre, index, limb.on_axis(0), length=6)
        for index, limb in enumerate(parts)
        if bends and limb.lower_half
    ]


OUTER_PARTS = frozenset(limb.outer_name for limb in limbs(slim=False))
