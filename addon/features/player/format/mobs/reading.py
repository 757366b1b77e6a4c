"""Reads a model together with its clips."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from .....core import limits
from .....core.files import read_text, read_whole
from .....core.json_text import parse_json
from .....core.names import unique_names
from .....core.report import Error, Report, listed, quoted
from ...options import NO_CLIP, MobOptions
from ..document import JsonValue, read_document
from ..items.bbmodel import project_model
from ..items.builder import clean_name
from ..items.project import Project
from ..items.textures import read_texture
from ..model import Model
from .animations import read_bedrock_animations, read_project_animations
from .companions import find_animations, find_texture, mob_name
from .geometry import as_project, choose_geometry, is_geometry
from .sampling import sample_clips
from .tracks import SampledClip

_TEXT_OR_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)


class Mob(NamedTuple):
    model: Model
    clips: list[SampledClip]
    playing: int | None  # which of the clips


def read_mob(path: Path, options: MobOptions, rate: float, report: Report) -> Mob | None:
    """Reads a .bbmodel or a geometry file, with clips of `rate` frames a second.

    Returns None for another kind of item.
    """
    suffix = path.suffix.lower()
    root = read_model_json(path) if suffix in (".bbmodel", ".json") else None
    files, animations = list(options.animations), []
    if root is not None and suffix == ".json" and is_geometry(root):
        model = _geometry_model(root, options, report)
        files = files or list(filter(None, [find_animations(path)]))
    elif options.texture or options.geometry:
        raise Error("BAD_OPTION", f"texture and geometry are for a .geo.json, not {quoted(path)}")
    elif root is not None and suffix == ".bbmodel":
        model = project_model(root, report)
        version, names = Project(root, Report()).version, [joint.name for joint in model.joints]
        animations = read_project_animations(root, version, model.joint_ids, names, report)
    else:
        _refuse_clips(path, root, options)
        return None
    for file in files:
        names = [joint.name for joint in model.joints]
        animations += read_bedrock_animations(read_model_json(file), names, report)
    names = unique_names([animation.name for animation in animations])
    animations = [each._replace(name=name) for each, name in zip(animations, names, strict=True)]
    clips = sample_clips(animations, model.joints, rate, path, report) if model.joints else []
    return Mob(model, clips, choose_clip([clip.name for clip in clips], options.clip, path.name))


def choose_clip(names: Sequence[str], wanted: str | None, owner: str) -> int | None:
    """Returns the index of a clip, which may be named by its last parts: "walk" for "move.walk".

    Without a name, it is the idle clip or else the first.
    """
    if wanted in names:
        return names.index(wanted)
    if wanted == NO_CLIP or (wanted is None and not names):
        return None
    ending = re.compile(rf"(^|\.){re.escape(str(wanted or 'idle'))}$", re.IGNORECASE)
    found = [index for index, name in enumerate(names) if ending.search(name)]
    if wanted is None or len(found) == 1:
        return found[0] if found else 0
    choices = f"its clips are {listed(names, 40)}" if names else "it has no clips"
    problem = "several clips called" if found else "no clip"
    raise Error("BAD_OPTION", f"{quoted(owner)} has {problem} {quoted(wanted)}; {choices}")


def read_model_json(path: Path) -> JsonValue:
    """Reads a document, which may have comments if it is Bedrock's."""
    try:
        return read_document(path)
    except Error as error:
        if error.code != "BAD_JSON" or path.suffix.lower() != ".json":
            raise
        text = read_text(path, limits.ITEM)
        text = _TEXT_OR_COMMENT.sub(lambda m: m[1] or re.sub(r"[^\n]", " ", m[0]), text)
        raw = parse_json(text, path, limits.ITEM, "BAD_JSON")
        if not isinstance(raw, dict):
            raise
        return JsonValue(raw, path)


def _geometry_model(root: JsonValue, options: MobOptions, report: Report) -> Model:
    chain = choose_geometry(root, options.geometry, report)
    name = mob_name(root.file)
    texture = options.texture or find_texture(root.file)
    png = read_whole(options.texture, limits.ITEM) if options.texture else read_texture(texture)
    project = as_project(chain, texture.stem if texture else name, png, report)
    model = project_model(project, report)
    first, *others = model.scene.nodes
    scene = replace(model.scene, nodes=(first._replace(name=clean_name(name) or "mob"), *others))
    return replace(model, scene=scene)


def _refuse_clips(path: Path, root: JsonValue | None, options: MobOptions) -> None:
    if root is not None and root.get("animations").given and not root.get("elements").given:
        raise Error(
            "UNKNOWN_FORMAT",
            f"{quoted(path)} holds animations and no model; import the .geo.json, "
            "and name this file in the option animations",
        )
    if options.animations or options.clip not in (None, NO_CLIP):
        raise Error(
            "BAD_OPTION", f"{quoted(path)} has no bones; clips need a .bbmodel or .geo.json"
        )
