"""`meshport avatar`: draws a player's picture without Blender."""

from pathlib import Path
from typing import Any

from ...core import dependencies
from ...core.options import make_options
from ...core.output import Output
from ...core.report import Error, Progress, Report, Steps, quoted
from ...feature import Argument, Command, Invocation, OptionSet, absolute_path
from ...images.png import encode_png
from .format.poses import is_pose_file, read_pose
from .format.skin_files import AnySkin, read_cape, read_skin
from .hands import LEFT_ITEM, RIGHT_ITEM, held_items
from .options import ArmourOptions, AttachOptions, AvatarOptions, LookOptions, SubjectOptions


def avatar_steps(skin: AnySkin, call: Invocation, pose: object = None) -> Steps[Report]:
    """Runs `meshport avatar`. `pose` is one that no option can hold, such as a mapping."""
    from .format import avatars, packs  # slow to load

    path, report = absolute_path(call.output), Report()
    options = make_options(AvatarOptions, call.values(AvatarOptions))
    look = make_options(LookOptions, call.values(LookOptions))
    armour = make_options(ArmourOptions, call.values(ArmourOptions))
    named = make_options(SubjectOptions, call.values(SubjectOptions))
    held = [(item, make_options(AttachOptions, values)) for item, values in held_items(call, named)]
    if path.suffix.lower() != ".png":
        raise Error("BAD_OPTION", f"An avatar is a PNG file, so end {quoted(path)} in .png")

    yield Progress(0, "Drawing")
    pack_paths = [absolute_path(pack) for pack in named.packs]
    given: Any = named.pose or pose
    inputs: list[Path] = []
    with dependencies.listening(lambda event, file: inputs.extend([file] * (event == "input"))):
        loaded, cape = read_skin(skin, absolute_path), read_cape(look.cape, absolute_path)
        outfit, items = avatars.read_equipment(armour, held, pack_paths, report)
        bones = read_pose(absolute_path(given) if is_pose_file(given) else given)
    if pack_paths:
        inputs += packs.protected_files(pack_paths, path)
    subject = avatars.Subject(look, cape, bones, outfit, items)
    png = encode_png(avatars.draw_avatar(loaded, subject, options, report))
    with Output(inputs) as output:
        if output.is_in_use(path):
            raise Error("OVERWRITES_INPUT", f"{quoted(path)} is an input; choose another output")
        output.write(path, png, root=True)
    report.files = output.files
    return report


AVATAR = Command(
    name="avatar",
    help="Draw a Minecraft skin's face, head, bust or body, without Blender",
    input=Argument("SKIN.png", "Or a Blockbench skin project"),
    output=Argument("OUT.png", "The picture to write"),
    option_sets=(
        *map(OptionSet, (AvatarOptions, SubjectOptions, LookOptions, ArmourOptions)),
        RIGHT_ITEM,
        LEFT_ITEM,
    ),
    run=lambda call: avatar_steps(call.source, call),
    uses_blender=False,
)
