"""Checks .arm and .anim files."""

from pathlib import Path

from ....core.report import listed, quoted
from . import schema
from .audit import Audit, Document

Bones = frozenset[str]


def check_armature(audit: Audit, path: Path) -> Bones | None:
    """Checks an .arm file. Returns its bones' names, or None if its faults hide them."""
    roots = audit.load_checked(path, schema.ARMATURE).get("Armature")
    if roots is None:
        return None
    if len(roots) != 1:
        audit.fault(path, f"there must be one root bone, not {len(roots)}")
    bones: list[Document] = []
    waiting = roots[::-1]
    while waiting:
        bones.append(audit.check(path, waiting.pop(), schema.BONE, f"bone {len(bones)}: "))
        waiting += bones[-1].get("Children", [])[::-1]
    if not all("Name" in bone and "ID" in bone for bone in bones):
        return None
    numbers = [bone["ID"] for bone in bones]
    if sorted(numbers) != list(range(len(bones))):
        audit.fault(path, f"bone IDs must run from 0 to {len(bones) - 1}, each once", "BAD_INDEX")
    elif audit.versioned and numbers != sorted(numbers):
        audit.fault(path, "bone IDs must run depth first", "BAD_INDEX")
    names = frozenset(bone["Name"] for bone in bones)
    if len(names) < len(bones):
        audit.fault(path, "two bones have the same name")
        return None
    return names


def check_clip(audit: Audit, path: Path, bones: Bones | None) -> int:
    """Checks an .anim file. Returns its number of frames."""
    clip = audit.load_checked(path, schema.CLIP)
    if "Frames" not in clip:
        return 0
    frames = clip["Frames"]
    if not frames or frames.keys() != set(map(str, range(len(frames)))):
        audit.fault(path, 'frames must be numbered "0", "1" and so on, without gaps')
    if clip.get("Duration", len(frames) - 1) != len(frames) - 1:
        audit.fault(path, f'"Duration" must be {len(frames) - 1}, the number of the last frame')
    for number, frame in frames.items():
        where = f"frame {quoted(number)}"
        if not isinstance(frame, dict):
            audit.fault(path, f"{where} must be an object")
            continue
        if bones is not None and (unknown := frame.keys() - bones):
            audit.fault(path, f"the armature has no bone {listed(sorted(unknown))}")
        if bones is not None and (absent := bones - frame.keys()):
            audit.fault(path, f"a frame lacks the bone {listed(sorted(absent))}")
        for name, key in frame.items():
            audit.check(path, key, schema.BONE_KEY, f"{where}, bone {quoted(name)}: ")
    return len(frames)
