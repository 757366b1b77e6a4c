"""The tree of groups in a Blockbench project."""

from typing import NamedTuple

from .....core.names import unique_names
from ..document import JsonValue
from ..model import Joint
from .builder import clean_name
from .project import Project

RIG_TYPES = ("armature", "armature_bone")
_MAX_GROUPS = 10_000
_MAX_DEPTH = 64
_SHORTEST_BONE = 0.1  # Blender removes a bone without length


class Place(NamedTuple):
    joint: int | None = None
    hidden: bool = False
    exported: bool = True
    armature: int | None = None  # the joint of the armature that it is in


class Outliner(NamedTuple):
    joints: list[Joint]  # one for each group, armature and bone
    places: dict[str, Place]  # by uuid, where each of those and each element is
    joint_ids: dict[str, int]  # by uuid


def by_uuid(entries: list[JsonValue]) -> dict[str, JsonValue]:
    found: dict[str, JsonValue] = {}
    for entry in entries:
        uuid = entry.get("uuid").text()
        if uuid and found.setdefault(uuid, entry) is not entry:
            raise entry.get("uuid").error("must differ from every other")
    return found


def read_outliner(project: Project, elements: dict[str, JsonValue]) -> Outliner:
    groups = by_uuid(project.root.get("groups").items(_MAX_GROUPS))
    groups |= {
        uuid: each for uuid, each in elements.items() if each.get("type").text() in RIG_TYPES
    }
    joints: list[Joint] = []
    places: dict[str, Place] = {}
    joint_ids: dict[str, int] = {}

    def walk(children: JsonValue, place: Place, depth: int) -> None:
        for child in children.items():
            is_group = isinstance(child.raw, dict)
            uuid = (child.get("uuid") if is_group else child).text()
            if uuid in places:
                raise child.error("must not be in the outliner twice")
            if uuid:
                places[uuid] = place
            if not is_group and uuid not in groups:
                continue
            if depth == _MAX_DEPTH:
                rule = f"may nest at most {_MAX_DEPTH} groups"
                raise project.root.get("outliner").error(rule, "TOO_LARGE")
            if len(joints) == _MAX_GROUPS:
                raise project.root.error(f"may have at most {_MAX_GROUPS} groups", "TOO_LARGE")
            group = groups.get(uuid, child)
            joint_ids[uuid] = len(joints)
            inside = Place(
                len(joints),
                place.hidden or not group.get("visibility").flag(True),
                place.exported and group.get("export").flag(True),
                len(joints) if group.get("type").text() == "armature" else place.armature,
            )
            joints.append(_joint(group, place.joint, joints, project))
            if is_group:
                walk(child.get("children"), inside, depth + 1)

    walk(project.root.get("outliner"), Place(), 0)
    names = unique_names([joint.name for joint in joints])
    named = [joint._replace(name=name) for joint, name in zip(joints, names, strict=True)]
    return Outliner(named, places, joint_ids)


def _joint(group: JsonValue, parent: int | None, joints: list[Joint], project: Project) -> Joint:
    x, y, z = group.get("rotation").vector(0)
    name = clean_name(group.get("name").text()) or "group"
    angles = x, y, -z if project.version < (3, 2) else z
    joint = Joint(name, parent, group.get("origin").vector(0), angles)
    if group.get("type").text() not in RIG_TYPES:
        return joint
    start = (0, 0, 0) if parent is None else joints[parent].pivot
    x, y, z = (a + b for a, b in zip(start, joint.pivot, strict=True))
    length = max(group.get("length").number(joint.length), _SHORTEST_BONE)
    return joint._replace(pivot=(x, y, z), length=length)
