"""The bones that the animator's rig adds to the game's, in pixels."""

from collections.abc import Sequence

from .anatomy import Limb
from .model import Joint

HIPS = (0.0, 12.0, 0.0)

# IK cannot tell which way to fold a straight limb. So the point that it moves is this far in
# front of a hand or behind a foot, which makes elbows fold forward and knees back.
_LEAN = 0.5


def tip_name(limb: Limb) -> str:
    return f"{limb.name}_tip"


def target_name(limb: Limb) -> str:
    return limb.name.replace("_arm", "_hand_ik").replace("_leg", "_foot_ik")


def parents_of_game_bones() -> dict[str, str]:
    upper = dict.fromkeys(("head", "body", "right_arm", "left_arm"), "spine")
    return upper | dict.fromkeys(("right_leg", "left_leg"), "hips")


def control_joints(limbs: Sequence[Limb], joints: Sequence[Joint]) -> list[Joint]:
    """Returns the joints to append: root, hips and spine, and each limb's IK tip and target."""
    names = [joint.name for joint in joints]
    root, hips, spine = range(len(joints), len(joints) + 3)
    result = [
        Joint("root", None, (0, 0, 0)),
        Joint("hips", root, HIPS, length=2),
        Joint("spine", hips, HIPS, length=12),
    ]
    for limb in limbs[2:]:
        is_arm = limb.name.endswith("_arm")
        last = names.index(limb.lower_half if limb.lower_half in names else limb.name)
        x, y = limb.pivot[0], limb.low[1]  # under the pivot, so slim arms can share keys
        z = -_LEAN if is_arm else _LEAN
        result += [
            Joint(tip_name(limb), last, (x, y + 1, z), length=1, points_down=True),
            Joint(target_name(limb), spine if is_arm else root, (x, y, z), length=2),
        ]
    return result
