"""Mobs that the tests and the manual make, and the formulas of their clips, one time at a time."""

import json
import math

import numpy as np

from tests.skins import encode

# name, parent, pivot, origin, size, box UV, colour
_FOX = [
    ("body", None, (0, 8, 0), (-3, 5, -6), (6, 6, 12), (0, 0), (214, 118, 48)),
    ("head", "body", (0, 10, -6), (-4, 8, -12), (8, 6, 6), (0, 18), (226, 134, 60)),
    ("snout", "head", (0, 9, -12), (-2, 8, -15), (4, 2, 3), (28, 18), (240, 232, 220)),
    ("left_ear", "head", (3, 14, -9), (2, 14, -10), (2, 3, 1), (42, 18), (70, 46, 36)),
    ("right_ear", "head", (-3, 14, -9), (-4, 14, -10), (2, 3, 1), (42, 18), (70, 46, 36)),
    ("tail", "body", (0, 9, 6), (-2, 7, 6), (4, 4, 9), (0, 30), (236, 190, 140)),
    *(
        (f"leg{i}", "body", (x, 6, z), (x - 1, 0, z - 1), (2, 6, 2), (36, 0), (84, 54, 40))
        for i, (x, z) in enumerate([(1.9, -4), (-1.9, -4), (1.9, 4), (-1.9, 4)])
    ),
]


def write_fox(path):
    """Writes NAME.geo.json, and its texture and clips beside it."""
    rgba, bones = np.full((64, 64, 4), 255, np.uint8), []
    grain = np.random.default_rng(1).uniform(0.88, 1, (64, 64, 1))
    for name, parent, pivot, origin, (w, h, d), (u, v), colour in _FOX:
        area = np.s_[v : v + d + h, u : u + 2 * (w + d)]
        rgba[area][..., :3] = grain[area] * colour
        cube = {"origin": origin, "size": (w, h, d), "uv": (u, v)}
        bones.append({"name": name, "parent": parent, "pivot": pivot, "cubes": [cube]})
    rgba[26, [7, 12], :3] = 20
    bones[5]["rotation"] = [20, 0, 0]
    wave = "math.sin(q.anim_time * 720 + {}) * {}"
    run = {
        f"leg{i}": {"rotation": [wave.format(i // 2 * 180 + i * 25, 55), 0, 0]} for i in range(4)
    }
    run["body"] = {"position": [0, "1.5 + " + wave.format(0, -1.5), 0]}
    run["body"]["rotation"] = [wave.format(-90, 9), 0, 0]
    run["tail"] = {"rotation": [wave.format(180, 22), 0, 0]}
    nod = {"0": [0, 0, 0], "0.5": {"vector": [15, 30, 0], "easing": "easeOutBack"}, "1": [0, 0, 0]}
    clips = {
        "animation.fox.run": {"loop": True, "bones": run},
        "animation.fox.idle": {"loop": True, "bones": {"head": {"rotation": nod}}},
    }
    stem = path.name.removesuffix(".geo.json")
    path.write_text(json.dumps(geometry(bones)))
    path.with_name(f"{stem}.png").write_bytes(encode(rgba))
    path.with_name(f"{stem}.animation.json").write_text(json.dumps({"animations": clips}))
    return path


def geometry(bones, identifier="geometry.test"):
    description = {"identifier": identifier, "texture_width": 64, "texture_height": 64}
    return {"minecraft:geometry": [{"description": description, "bones": bones}]}


def turn(angles):
    result = np.eye(4)
    for (a, b), angle in zip([(1, 2), (2, 0), (0, 1)], np.radians(angles), strict=True):
        one = np.eye(4)
        one[a, a] = one[b, b] = math.cos(angle)
        one[b, a], one[a, b] = math.sin(angle), -math.sin(angle)
        result = one @ result
    return result


def move(offset):
    result = np.eye(4)
    result[:3, 3] = offset
    return result


def _number(value, t):
    """Python reads the arithmetic of the tests' own Molang, and of the samples', as it is."""
    if not isinstance(value, str):
        return value
    text = value.lower().replace("query.", "q.").replace("q.anim_time", "t").replace("math.", "")
    names = {
        "t": t,
        "sin": lambda x: math.sin(math.radians(x)),
        "cos": lambda x: math.cos(math.radians(x)),
    }
    return eval(text.strip() or "0", {"__builtins__": {}}, names)


def _eased(name, u):
    if name == "linear":
        return u
    if name.startswith("easeInOut"):
        inward = "easeIn" + name[9:]
        return _eased(inward, 2 * u) / 2 if u < 0.5 else 1 - _eased(inward, 2 - 2 * u) / 2
    if name.startswith("easeOut"):
        return 1 - _eased("easeIn" + name[7:], 1 - u)
    return {
        "Sine": 1 - math.cos(u * math.pi / 2),
        "Quad": u**2,
        "Cubic": u**3,
        "Quart": u**4,
        "Back": u * u * (2.70158 * u - 1.70158),
        "Elastic": 1 - math.cos(math.pi * u / 2) ** 3 * math.cos(math.pi * u),
    }[name[6:]]


def value_at(keys, t, wraps):
    """The value of a channel whose keys are as in a .bbmodel."""
    keys = sorted(keys, key=lambda key: key["time"])

    def point(index, side):
        return np.array([_number(keys[index]["data_points"][side][a], t) for a in "xyz"], float)

    for index, key in enumerate(keys):
        if abs(key["time"] - t) < 1e-4:
            return point(index, 0)
    if t < keys[0]["time"] or t > keys[-1]["time"]:
        return point(0, 0) if t < keys[0]["time"] else point(-1, -1)
    i = max(index for index, key in enumerate(keys) if key["time"] < t)
    first, second, a, b = keys[i], keys[i + 1], point(i, -1), point(i + 1, 0)
    span = second["time"] - first["time"]
    u, kinds = (t - first["time"]) / span, [k.get("interpolation") for k in (first, second)]
    if kinds[0] == "step":
        return a
    if "catmullrom" in kinds:
        wraps = wraps and len(keys) >= 3
        p = point(i - 1, -1) if i else point(-2, -1) if wraps else a
        n = point(i + 2, 0) if i + 2 < len(keys) else point(1, 0) if wraps else b
        p, n = a if len(first["data_points"]) > 1 else p, b if len(second["data_points"]) > 1 else n
        ends = (2 * u**3 - 3 * u**2 + 1) * a + (3 * u**2 - 2 * u**3) * b
        return ends + (u**3 - 2 * u**2 + u) * (b - p) / 2 + (u**3 - u**2) * (n - a) / 2
    if "bezier" not in kinds:
        return a + (b - a) * _eased(second.get("easing", "linear"), u)
    s = np.linspace(0, 1, 4001)[:, None]
    weights = (1 - s) ** 3, 3 * s * (1 - s) ** 2, 3 * s * s * (1 - s), s**3
    out = np.clip(first.get("bezier_right_time", [0.1] * 3), 0, span)
    into = np.clip(second.get("bezier_left_time", [-0.1] * 3), -span, 0)
    times = weights[1] * out + weights[2] * (span + into) + weights[3] * span
    controls = a, a + first.get("bezier_right_value", 0), b + second.get("bezier_left_value", 0), b
    values = sum(w * c for w, c in zip(weights, controls, strict=True))
    return np.array([np.interp(u * span, times[:, k], values[:, k]) for k in range(3)])


def project_rules(path):
    """(bones, clips) of a .bbmodel. A bone is (name, parent, pivot, angles), parents first."""
    data = json.loads(path.read_text("utf-8"))
    version = tuple(map(int, data["meta"]["format_version"].split(".")))
    groups, bones, numbers = {g["uuid"]: g for g in data.get("groups", [])}, [], {}

    def walk(children, parent):
        for child in (child for child in children if isinstance(child, dict)):
            group = groups.get(child["uuid"], child)
            numbers[child["uuid"]] = len(bones)
            bones.append((group["name"], parent, group["origin"], group.get("rotation", (0, 0, 0))))
            walk(child.get("children", []), len(bones) - 1)

    walk(data["outliner"], None)
    clips = {}
    for clip in data["animations"]:
        keys = {numbers[u]: a.get("keyframes", []) for u, a in clip["animators"].items()}
        clips[clip["name"]] = keys, clip["loop"] == "loop" and version >= (4, 10), version < (5, 0)
    return bones, clips


def bedrock_rules(path, animations):
    """Likewise of a .geo.json whose parents come first, and its .animation.json."""
    listed = json.loads(path.read_text("utf-8"))["minecraft:geometry"][0]["bones"]
    numbers = {bone["name"].lower(): index for index, bone in enumerate(listed)}
    bones = [
        (
            bone["name"],
            numbers.get((bone.get("parent") or "").lower()),
            np.multiply(bone["pivot"], (-1, 1, 1)),
            np.multiply(bone.get("rotation", (0, 0, 0)), (-1, -1, 1)),
        )
        for bone in listed
    ]
    clips = {}
    for name, clip in json.loads(animations.read_text("utf-8"))["animations"].items():
        keys = {numbers[n.lower()]: list(_keys(c)) for n, c in clip.get("bones", {}).items()}
        clips[name] = keys, clip.get("loop") is True, True
    return bones, clips


def _keys(channels):
    for channel, entry in channels.items():
        is_timed = isinstance(entry, dict) and "vector" not in entry
        for time, given in (entry if is_timed else {0: entry}).items():
            key = given if isinstance(given, dict) else {"vector": given}
            sides = [key[side] for side in ("vector", "pre", "post") if side in key]
            sides = [side if isinstance(side, list) else [side] * 3 for side in sides]
            yield {
                "channel": channel,
                "time": float(time),
                "interpolation": key.get("lerp_mode"),
                "easing": key.get("easing", "linear"),
                "data_points": [dict(zip("xyz", side, strict=True)) for side in sides],
            }


def bone_frames(bones, clip, t):
    """Each bone's matrix at a time, from its pivot to the model, in pixels."""
    (keys, wraps, is_old), placed, frames = clip, [], []
    for index, (_, parent, pivot, rest) in enumerate(bones):
        values = {"position": np.zeros(3), "rotation": np.zeros(3), "scale": np.ones(3)}
        for channel in values:
            if own := [key for key in keys.get(index, []) if key["channel"] == channel]:
                values[channel] = value_at(own, t, wraps)
        position = values["position"] * ((-1, 1, 1) if is_old else 1)
        angles = values["rotation"] * ((-1, -1, 1) if is_old else 1)
        scale = np.diag([*(size or 1e-5 for size in values["scale"]), 1])
        local = move(position + pivot) @ turn(angles + rest) @ scale
        frames.append(local if parent is None else placed[parent] @ local)
        placed.append(frames[-1] @ move(np.negative(pivot)))
    return np.array(frames)
