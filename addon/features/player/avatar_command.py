"""`meshport avatar` and `render_avatar`, which draw a player's picture without Blender."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core import dependencies
from ...core.files import read_bytes
from ...core.options import make_options, option, unknown_option, validate
from ...core.output import Output
from ...core.report import Error, Progress, Report, Steps, drain, quoted
from ...feature import AnyPath, Argument, Command, Invocation, OptionSet, absolute_path
from ...images.png import encode_png
from .command import project_skin
from .format.armour import read_outfit
from .format.armour_options import ArmourOptions
from .format.avatar import Subject, draw_avatar
from .format.avatar_options import AvatarOptions
from .format.items import is_item_id, read_item
from .format.packs import open_packs, protected_files
from .format.poses import POSE_PRESETS, is_pose_file, read_pose
from .format.skin import DEFAULT_SKIN_LIMITS, Skin, load_cape, load_skin
from .options import AttachOptions, PlayerOptions

_MAX_BYTES = DEFAULT_SKIN_LIMITS["max_file_bytes"] + 1  # one more, to notice a larger file
_HANDS = (("hold", "", "right_hand"), ("hold_left", "left_", "left_hand"))


@dataclass(frozen=True, kw_only=True)
class SubjectOptions:
    pose: str | None = option(None, "Pose", f"A JSON file, or one of {', '.join(POSE_PRESETS)}")
    hold: str | None = option(None, "Hold", "For the right hand: an item's id, or its file")
    hold_left: str | None = option(None, "Hold Left", "For the left hand")
    packs: tuple[Path, ...] = option(
        (), "Packs", "The game's .jar and resource packs, each above those before it"
    )

    def __post_init__(self) -> None:
        for name in "pose", "hold", "hold_left":
            if isinstance(value := getattr(self, name), os.PathLike):
                object.__setattr__(self, name, str(absolute_path(value)))
        if isinstance(self.packs, os.PathLike):
            object.__setattr__(self, "packs", (self.packs,))
        validate(self)


def render_avatar(skin: Skin | bytes | AnyPath, path: AnyPath, **options: object) -> Report:
    """Draws a player's face, head, bust or body, and writes it as a PNG. Needs no Blender."""
    known = AVATAR.option_names()
    for name in options:
        if name not in known:
            raise unknown_option(name, known)
    pose = options.pop("pose") if isinstance(options.get("pose"), Mapping) else None
    return drain(_avatar_steps(skin, Invocation(output=os.fspath(path), options=options), pose))


def _avatar_steps(
    skin: Skin | bytes | AnyPath, call: Invocation, pose: object = None
) -> Steps[Report]:
    path, report = absolute_path(call.output), Report()
    options = make_options(AvatarOptions, call.values(AvatarOptions))
    if path.suffix.lower() != ".png":
        raise Error("BAD_OPTION", f"An avatar is a PNG file, so end {quoted(path)} in .png")
    yield Progress(0, "Drawing")
    inputs: list[Path] = []
    with dependencies.listening(lambda event, file: inputs.extend([file] * (event == "input"))):
        loaded = _read_skin(skin)
        subject = _read_subject(call, pose, inputs, report)
    png = encode_png(draw_avatar(loaded, subject, options, report))
    with Output(inputs) as output:
        if output.is_in_use(path):
            raise Error("OVERWRITES_INPUT", f"{quoted(path)} is an input; choose another output")
        output.write(path, png, root=True)
    report.files = output.files
    return report


def _read_skin(skin: Skin | bytes | AnyPath) -> Skin:
    if isinstance(skin, Skin):
        return skin
    if not isinstance(skin, str | os.PathLike):
        return load_skin(skin)
    path = absolute_path(skin)
    return project_skin(path) or load_skin(read_bytes(path, _MAX_BYTES), name=path.name)


def _read_subject(call: Invocation, pose: object, inputs: list[Path], report: Report) -> Subject:
    """Reads the cape, the pose, the armour and the items. Adds the packs' files to `inputs`."""
    player, armour, named = (
        make_options(PlayerOptions, call.values(PlayerOptions)),
        make_options(ArmourOptions, call.values(ArmourOptions)),
        make_options(SubjectOptions, call.values(SubjectOptions)),
    )
    cape = None
    if player.cape:
        cape = load_cape(read_bytes(absolute_path(player.cape), _MAX_BYTES), player.cape.name)
    if named.pose:
        pose = absolute_path(named.pose) if is_pose_file(named.pose) else named.pose
    paths, held = [absolute_path(pack) for pack in named.packs], []
    with open_packs(paths, report) as packs:
        outfit = read_outfit(armour, packs, report) if armour.pieces else None
        for name, prefix, bone in _HANDS:
            values: dict[str, Any] = call.values(AttachOptions, prefix)
            if item := getattr(named, name):
                source = item if is_item_id(item) else absolute_path(item)
                model = read_item(source, report, packs=packs, slot=bone.removesuffix("_hand"))
                held.append((model, make_options(AttachOptions, {"bone": bone, **values})))
            elif values:
                raise Error("BAD_OPTION", f"There is no item for {', '.join(values)}; give {name}")
    if paths:
        inputs += protected_files(paths, absolute_path(call.output))
    return Subject(player, cape, read_pose(pose), outfit, held)


AVATAR = Command(
    name="avatar",
    help="Draw a Minecraft skin's face, head, bust or body, without Blender",
    input=Argument("SKIN.png", "Or a Blockbench skin project"),
    output=Argument("OUT.png", "The picture to write"),
    option_sets=(
        *map(OptionSet, (AvatarOptions, SubjectOptions, PlayerOptions, ArmourOptions)),
        OptionSet(AttachOptions),
        OptionSet(AttachOptions, prefix="left_", title="left item"),
    ),
    run=lambda call: _avatar_steps(call.source, call),
    uses_blender=False,
)
