"""The tree of groups in a Blockbench project."""

from typing import NamedTuple

from .....core.names import unique_names
from ..model import Joint
from .builder import clean_name
from .document import JsonValue
from .project import Project

_MAX_GROUPS = 10_000
_MAX_DEPTH = 64


class Place(NamedTuple):
    joint: int | None = None
    hidden: bool = False


def by_uuid(entries: list[JsonValue]) -> dict[str, JsonValue]:
    found: dict[str, JsonValue] = {}
    for entry in entries:
        uuid = entry.get("uuid").text()
        if uuid and found.setdefault(uuid, entry) is not entry:
            raise entry.get("uuid").error("must differ from every other")
    return found


def read_outliner(project: Project) -> tuple[list[Joint], dict[str, Place], dict[str, int]]:
    """Returns a joint for each group, and by uuid, the place of everything and each own joint."""
    groups = by_uuid(project.root.get("groups").items(_MAX_GROUPS))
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
            if not is_group:
                continue
            if depth == _MAX_DEPTH:
                rule = f"may nest at most {_MAX_DEPTH} groups"
                raise project.root.get("outliner").error(rule, "TOO_LARGE")
            if len(joints) == _MAX_GROUPS:
                raise project.root.error(f"may have at most {_MAX_GROUPS} groups", "TOO_LARGE")
            group = groups.get(uuid, child)
            joint_ids[uuid] = len(joints)
            joints.append(_joint(group, place.joint, project))
            hidden = place.hidden or not group.get("visibility").flag(True)
            walk(child.get("children"), Place(len(joints) - 1, hidden), depth + 1)

    walk(project.root.get("outliner"), Place(), 0)
    names = unique_names([joint.name for joint in joints])
    named = [joint._replace(name=name) for joint, name in zip(joints, names, strict=True)]
    return named, places, joint_ids


def _joint(group: JsonValue, parent: int | None, project: Project) -> Joint:
    x, y, z = group.get("rotation").vector(0)
    name = clean_name(group.get("name").text()) or "group"
    angles = x, y, -z if project.version < (3, 2) else z
    return Joint(name, parent, group.get("origin").vector(0), angles)
