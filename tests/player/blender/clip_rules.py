"""The game's clips, one moment at a time, worked out with none of our code."""

from math import cos, pi, sin, sqrt

import numpy as np

from tests.player.blender import player_rules as rules

SPEEDS = {"walk": 4.317, "run": 5.612, "sneak": 1.295}


def matrices(clip, seconds, kind="classic", holds=False):
    """How each of the six bones has moved from rest. With `holds`, the right hand is full."""
    n, pivots = 20 * seconds, rules.pivots(kind)
    turns = {bone: np.zeros(3) for bone in rules.BONES[:6]}
    moves = {bone: np.zeros(3) for bone in turns}
    right, left, whole = turns["right_arm"], turns["left_arm"], np.eye(4)
    s = min(4 * SPEEDS.get(clip, 0) / 20, 1)
    c = s * cos(0.6662 * s * n)
    right[0], left[0] = 57.3 * c / 2 + 18 if holds else 57.3 * c, -57.3 * c
    turns["right_leg"][0], turns["left_leg"][0] = -80.2 * c, 80.2 * c
    if clip == "sneak":
        for entry in rules.PRESETS["sneak"]["bones"]:
            turns[entry["bone"]] += entry["rotation"]
            moves[entry["bone"]] += entry["translation"]
    elif clip == "attack":
        a = round(n, 6) % 6 / 6
        b = turns["body"][1] = -11.46 * sin(2 * pi * sqrt(a))
        for arm in ("right_arm", "left_arm"):
            moves[arm] = rules.transformed(rules.turn(y=b), pivots[arm]) - pivots[arm]
        left += b, b, 0
        lift = 68.75 * sin(pi * (1 - (1 - a) ** 4)) + 30.08 * sin(pi * a)
        right += lift, 3 * b, -22.9 * sin(pi * a)
    elif clip == "swim":
        p, whole = 26 / 35 * n, rules.turn(-90) @ rules.move((0, -16, 4.8))
        rx, rz = stroke(p % 26)
        right[:], left[:], turns["head"][0] = (rx, 180, rz), (rx, 180, -rz), 45
        turns["right_leg"][0], turns["left_leg"][0] = -17.2 * cos(p / 3), 17.2 * cos(p / 3)
    elif clip == "wave":
        left[2] = -135 + 15 * sin(2 * pi * seconds / 0.7)
    sway = np.array([-2.86 * sin(0.067 * n), 0, 2.86 * (1 + cos(0.09 * n))])
    right += sway
    left -= sway
    entries = [{"bone": b, "rotation": turns[b], "translation": moves[b]} for b in turns]
    return {bone: whole @ rules.world(kind, {"bones": entries}, bone) for bone in turns}


def stroke(q):
    if q < 14:
        return 0, 180 - 107.19 * q * (65 - q) / 714
    if q < 22:
        return -90 * (q - 14) / 8, 72.81 + (180 - 72.81) * (q - 14) / 8
    return -90 * (26 - q) / 4, 180
