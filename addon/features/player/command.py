"""`meshport skin`: builds a player, in place of whatever was open, and writes it to a file."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from ...core.files import read_bytes
from ...core.options import make_options
from ...core.output import Output
from ...core.report import Error, Progress, Report, Steps, quoted, scale_progress
from ...feature import Argument, Command, Invocation, OptionSet
from ..gamecube.api import VMD
from ..mcobj.api import OBJ
from ..scene.api import SCENE
from .api import animate_player, attach_model, blender, create_player, equip_player, pose_player
from .hands import LEFT_ITEM, RIGHT_ITEM, held_items
from .options import (
    ArmourOptions,
    PictureOptions,
    PlayerCommandOptions,
    PlayerOptions,
)

_EXPORTERS = {exporter.suffix: exporter for exporter in (OBJ, SCENE, VMD)}
_SUFFIXES = (".blend", ".glb", ".png", *_EXPORTERS)


def player_steps(call: Invocation) -> Steps[Report]:
    """Runs `meshport skin`. The output's suffix chooses the format."""
    from .format.packs import protected_files  # slow to load

    skin, path = call.source.absolute(), Path(call.output).absolute()
    options = make_options(PlayerCommandOptions, call.values(PlayerCommandOptions))
    player: dict[str, Any] = call.values(PlayerOptions)
    held = held_items(call, options)
    suffix = path.suffix.lower()
    if suffix not in _SUFFIXES:
        kinds = ", ".join(_SUFFIXES)
        raise Error("BAD_OPTION", f"{quoted(path)} names no format; end it in one of {kinds}")
    packs = [pack.absolute() for pack in options.packs]
    inputs = [skin, *(item for item, _ in held if isinstance(item, Path))]
    armour: dict[str, Any] = call.values(ArmourOptions)
    inputs += make_options(ArmourOptions, armour).files.values()
    inputs += protected_files(packs, path)
    inputs += [Path(name) for name in (options.pose, player.get("cape")) if name]
    read_bytes(skin, 1)  # a wrong path need not wait for Blender

    yield Progress(0, "Building the player")
    report = Report()
    inputs += blender.open_files()
    blender.start_empty(skin.stem)
    armature = create_player(skin, report=report, **player)
    report.stats.pop("transparent_bounces_raised_to", None)  # the scene is not the user's
    equip_player(armature, packs=packs, report=report, **armour)
    for item, placing in held:
        attach_model(armature, item, packs=packs, report=report, **placing)
    pose_player(armature, options.pose, report=report)
    if options.animate:
        blender.fit_timeline(
            animate_player(armature, options.animate, short_loop=options.short_loop)
        )

    if suffix in _EXPORTERS:
        values: dict[str, object] = {"overwrite": options.overwrite}
        if suffix == VMD.suffix:  # has no `overwrite`, and keeps a pose only without bones
            values = {"armatures": not options.pose}
        exported = yield from scale_progress(
            _EXPORTERS[suffix].steps(path, None, values, inputs), 0.2, 1
        )
        exported.warnings[:0] = report.warnings
        exported.stats = report.stats | exported.stats
        return exported
    is_picture = suffix == ".png"
    if is_picture and blender.is_packed(path):  # a texture that a held model names
        inputs.append(path)
    yield Progress(0.2, "Rendering" if is_picture else "Writing")
    with Output(inputs) as output, output.open(path, root=True) as file:
        if is_picture:
            view = make_options(PictureOptions, call.values(PictureOptions))
            file.write(blender.render_portrait(path, **asdict(view)))
        else:
            file.write(blender.model_file(path, report))
    report.files = output.files
    return report


COMMAND = Command(
    name="skin",
    help="Turn a Minecraft skin into a player",
    input=Argument("SKIN.png", "Or a Blockbench skin project"),
    output=Argument("OUT", f"The file to write: {', '.join(_SUFFIXES)}"),
    option_sets=(
        *map(OptionSet, (PlayerCommandOptions, PlayerOptions, PictureOptions, ArmourOptions)),
        RIGHT_ITEM,
        LEFT_ITEM,
    ),
    run=player_steps,
    is_noisy=True,
)
