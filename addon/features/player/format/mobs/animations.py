"""Reads the animations of Blockbench projects, and of Bedrock's and GeckoLib's files."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from .....core.report import Notice, Report, listed, quoted
from ..document import JsonValue
from ..items.builder import clean_name
from .easings import Easing, find_easing
from .keys import AT_REST, Animation, Animator, Key, Point, Value
from .molang import MAX_VALUE, compile_molang, evaluate, full_name

MAX_CLIPS = 1000
MAX_KEYS = 200_000
MAX_MOLANG = 4_000_000  # characters and steps of a file's different expressions
_SHOWN_CHARS = 60
_HANDLES = {"left_time": -0.1, "left_value": 0, "right_time": 0.1, "right_value": 0}
_EFFECTS = ("sound_effects", "particle_effects", "timeline")
_BONE_TYPES = ("bone", "armature_bone")
_WARNINGS = {
    "names": Notice("MOLANG_UNKNOWN", "only the time is known to Molang here, so {} count as 0"),
    "texts": Notice("MOLANG_UNKNOWN", "the Molang {} cannot be read, and moves nothing"),
    "clocks": Notice(
        "MOLANG_UNKNOWN", "clips play at an even speed, and ignore anim_time_update {}"
    ),
    "easings": Notice("CLIP_PART_SKIPPED", "the easings {} are unknown, and are linear"),
    "effects": Notice(
        "CLIP_PART_SKIPPED", "the sounds, particles, scripts or IK of {} are left out"
    ),
    "bones": Notice("UNMATCHED_BONES", "clips move {}, which the model has no bones for"),
}


def read_project_animations(
    root: JsonValue,
    version: tuple[int, int],
    joints: Mapping[str, int],
    names: Sequence[str],
    report: Report,
) -> list[Animation]:
    """Reads a .bbmodel's animations. `joints` has the index of each bone by its uuid."""
    lines = root.either("animation_variable_placeholders", "variable_placeholders").text()
    pairs = (line.partition("=") for line in lines.splitlines())
    reader = _ProjectReader(root, names, {full_name(name): text for name, _, text in pairs if text})
    entries = root.get("animations").items(MAX_CLIPS)
    animations = [reader.animation(entry, version, joints) for entry in entries]
    reader.warn(report)
    return animations


def read_bedrock_animations(
    root: JsonValue, names: Sequence[str], report: Report
) -> list[Animation]:
    """Reads an .animation.json for the bones of those names."""
    listing = root.get("animations")
    if not listing.given:
        raise listing.error("must be there in an animation file")
    entries = listing.members()
    if len(entries) > MAX_CLIPS:
        raise listing.error(f"may have at most {MAX_CLIPS} entries", "TOO_LARGE")
    reader = _BedrockReader(root, names, {})
    animations = [reader.animation(name, entry) for name, entry in entries.items()]
    reader.warn(report)
    return animations


class _Reader:
    """What both kinds of file share: values, easings, limits and warnings."""

    def __init__(
        self, root: JsonValue, names: Sequence[str], definitions: Mapping[str, str]
    ) -> None:
        self._root, self._definitions = root, definitions
        self._joints = {name.lower(): index for index, name in enumerate(names)}
        self._joints |= {name: index for index, name in enumerate(names)}
        self._compiled: dict[str, tuple[Value | None, bool]] = {}
        self._left_out: dict[str, dict[str, None]] = defaultdict(dict)
        self._keys = self._molang = 0

    def warn(self, report: Report) -> None:
        for kind, names in self._left_out.items():
            code, text = _WARNINGS[kind].code, _WARNINGS[kind].message
            message = f"{quoted(self._root.file.name)}: {text.format(listed(names, 20))}"
            report.warn(code, message, len(names))

    def _leave_out(self, kind: str, name: str) -> None:
        self._left_out[kind][name.strip()[:_SHOWN_CHARS]] = None

    def _joint_named(self, name: str) -> int | None:
        name = clean_name(name)
        joint = self._joints.get(name, self._joints.get(name.lower()))
        if joint is None:
            self._leave_out("bones", name)
        return joint

    def _count_keys(self, count: int) -> None:
        self._keys += count
        if self._keys > MAX_KEYS:
            raise self._root.error(f"may have at most {MAX_KEYS} keys", "TOO_LARGE")

    def _value(self, value: JsonValue, default: float) -> Value:
        if not isinstance(value.raw, str):
            return value.number(default)
        compiled, _ = self._compile(value.raw)
        return default if compiled is None else compiled

    def _compile(self, text: str) -> tuple[Value | None, bool]:
        """Returns a text's value, or None if it has none, and whether all its names are known."""
        if text in self._compiled:
            return self._compiled[text]
        value: Value | None = _plain_number(text)
        if value is not None or not text.strip():
            return value, True
        program, unknown, cost = compile_molang(text, self._definitions)
        if program is None:
            self._leave_out("texts", text)
        else:
            value = program if None in program else float(evaluate(program, np.zeros(1))[0])
        self._molang += cost
        if self._molang > MAX_MOLANG:
            rule = f"may have at most {MAX_MOLANG} characters of Molang"
            raise self._root.error(rule, "TOO_LARGE")
        for name in unknown:
            self._leave_out("names", name)
        self._compiled[text] = value, not unknown
        return self._compiled[text]

    def _weight(self, animation: JsonValue) -> Value:
        """Reads how strongly a clip plays. If the game decides that, it plays in full."""
        if clock := str(animation.get("anim_time_update").raw or "").strip():
            self._leave_out("clocks", clock)
        weight = animation.get("blend_weight")
        is_known = not isinstance(weight.raw, str) or self._compile(weight.raw)[1]
        return self._value(weight, 1.0) if is_known else 1.0

    def _easing(self, key: JsonValue) -> Easing | None:
        name = key.get("easing").text("linear").strip()
        if name.lower() in ("linear", "none", "catmullrom", ""):
            return None
        arguments = [self._value(each, 1.0) for each in key.get("easingArgs").items()[:1]]
        easing = find_easing(name.lower(), next((a for a in arguments if type(a) is float), None))
        if easing is None:
            self._leave_out("easings", name)
        return easing


class _ProjectReader(_Reader):
    def animation(
        self, entry: JsonValue, version: tuple[int, int], joints: Mapping[str, int]
    ) -> Animation:
        name = clean_name(entry.get("name").text()) or "animation"
        animators: dict[int, Animator] = {}
        for uuid, listing in entry.get("animators").members().items():
            keys = listing.get("keyframes").items()
            self._count_keys(len(keys))
            is_global = bool(listing.get("rotation_global").raw)
            if not (keys or is_global):
                continue
            if uuid == "effects" or listing.get("type").text("bone") not in _BONE_TYPES:
                self._leave_out("effects", name)
                continue
            joint = (
                joints[uuid] if uuid in joints else self._joint_named(listing.get("name").text())
            )
            if joint is not None and (uuid in joints or joint not in animators):
                blends = bool(listing.get("quaternion_interpolation").raw)
                animators[joint] = Animator(self._channels(keys), is_global, blends)
        loops = entry.get("loop").raw in ("loop", True)
        return Animation(
            name,
            _seconds(entry.get("length")),
            loops,
            animators,
            self._weight(entry),
            wraps=loops and version >= (4, 10),
            old_signs=version < (5, 0),
        )

    def _channels(self, keys: list[JsonValue]) -> dict[str, list[Key]]:
        channels = defaultdict(list)
        for key in keys:
            if (channel := key.get("channel").text()) in AT_REST:
                channels[channel].append(self._key(key, AT_REST[channel]))
        return {name: sorted(each, key=lambda key: key.time) for name, each in channels.items()}

    def _key(self, key: JsonValue, default: float) -> Key:
        points = key.get("data_points").items()[:2] or [key]  # early projects have no list
        handles = (key.get(f"bezier_{name}").numbers(3, usual) for name, usual in _HANDLES.items())
        return Key(
            _seconds(key.get("time")),
            tuple(tuple(self._value(p.get(axis), default) for axis in "xyz") for p in points),
            key.get("interpolation").text("linear")[:_SHOWN_CHARS],
            self._easing(key),
            tuple(handles),
        )


class _BedrockReader(_Reader):
    def animation(self, name: str, entry: JsonValue) -> Animation:
        name = clean_name(name) or "animation"
        animators = {}
        for bone, listing in entry.get("bones").members().items():
            if (joint := self._joint_named(bone)) is not None:
                channels = {c: self._keys_of(listing.get(c), rest) for c, rest in AT_REST.items()}
                is_global = listing.get("relative_to").get("rotation").raw == "entity"
                animators[joint] = Animator({c: k for c, k in channels.items() if k}, is_global)
        if any(entry.get(effect).raw for effect in _EFFECTS):
            self._leave_out("effects", name)
        loops = entry.get("loop").raw in (True, "true", "loop")
        length = _seconds(entry.get("animation_length"))
        return Animation(name, length, loops, animators, self._weight(entry), wraps=loops)

    def _keys_of(self, channel: JsonValue, default: float) -> list[Key]:
        if not channel.given:
            return []
        timed = [(0.0, channel)]
        if isinstance(channel.raw, dict) and not {"vector", "pre", "post"} & channel.raw.keys():
            timed = []
            for text, entry in channel.members().items():
                if (time := _plain_number(text)) is not None:
                    timed.append((time, entry))
                elif text not in ("easing", "easingArgs", "lerp_mode"):
                    raise entry.error("must be named by its time in seconds")
        self._count_keys(len(timed))
        keys: list[Key] = []
        for time, entry in sorted(timed, key=lambda pair: pair[0]):
            key = self._key(time, entry, default)
            is_jump = len(key.points) == 2 and keys and key.points[0] == keys[-1].points[-1]
            if is_jump and keys[-1].interpolation == key.interpolation == "linear":
                keys[-1] = keys[-1]._replace(interpolation="step")
                key = key._replace(points=key.points[1:])
            keys.append(key)
        return keys

    def _key(self, time: float, entry: JsonValue, default: float) -> Key:
        if not isinstance(entry.raw, dict):
            return Key(time, (self._point(entry, default),))
        sides = [side for name in ("pre", "post") if (side := entry.get(name)).given] or [entry]
        points = tuple(self._point(side, default) for side in sides)
        is_smooth = "catmullrom" in (entry.get("lerp_mode").raw, entry.get("easing").raw)
        return Key(
            time,
            points[:1] if points[0] == points[-1] else points,
            "catmullrom" if is_smooth else "linear",
            self._easing(entry),
        )

    def _point(self, value: JsonValue, default: float) -> Point:
        if isinstance(value.raw, dict):
            value = value.get("vector")
        parts = value.items() if isinstance(value.raw, list) else [value]
        if len(parts) not in (1, 3) or not value.given:
            raise value.error("must be one value or three")
        return tuple(self._value(part, default) for part in parts) * (3 // len(parts))


def _plain_number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if abs(number) <= MAX_VALUE else None


def _seconds(value: JsonValue) -> float:
    number = _plain_number(value.raw) if isinstance(value.raw, str) else None
    return value.number(0) if number is None else number
