"""The commands and their flags."""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from .. import _native
from ..api.inspect import INSPECTORS
from ..batch.options import BatchOptions
from ..core.options import Spec, specs
from ..core.report import Inspection
from ..features import EXPORTERS
from ..features.gamecube.format.preview import PreviewOptions
from ..features.pivot.format.channels import ALPHA, RGB, Channel
from ..features.pivot.options import PivotOptions
from ..features.player.command import OUTPUT_SUFFIXES, FileOptions, PictureOptions
from ..features.player.format.poses import POSE_PRESETS
from ..features.player.options import ITEM_SUFFIXES, AttachOptions, PlayerOptions
from ..features.texture.file_kinds import FILE_KINDS
from ..features.texture.options import TextureOptions
from . import commands

_PLACEHOLDERS = {int: "N", float: "F", str: "TEXT", Path: "FILE"}


def build_parser(inside_blender: bool) -> ArgumentParser:
    parser = ArgumentParser(
        prog="blender -c meshport" if inside_blender else "meshport",
        description="Gets game assets out of Blender.",
        epilog="Exit codes: 0 done, 1 failed, 2 wrong usage.",
    )
    parser.add_argument("--version", action="version", version=f"meshport {_native.VERSION}")
    choices = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, help: str, run: Callable[[Namespace], Inspection]) -> ArgumentParser:
        # Abbreviated flags would break scripts whenever an option is added.
        result = choices.add_parser(name, help=help, description=help, allow_abbrev=False)
        result.set_defaults(run=run, option_sets=())
        result.add_argument("--json", action="store_true", help="Print only the report, as JSON")
        result.add_argument("--report", type=Path, metavar="FILE", help="Write that JSON to a file")
        result.add_argument("--verbose", action="store_true", help="Show Blender's own messages")
        return result

    for exporter in EXPORTERS:
        export = command(exporter.command, exporter.description, partial(commands.export, exporter))
        _add_model_arguments(export, f"OUT{exporter.suffix}", "The file to write", inside_blender)
        add_flags(export, exporter.options)

    pivot = command("pivot", "Bake Pivot Painter textures and their model", commands.pivot)
    _add_model_arguments(pivot, "FOLDER", "Where to write the files", inside_blender)
    add_flags(pivot, PivotOptions)
    pivot.epilog = _pairings_help()

    _add_skin_arguments(command("skin", "Turn a Minecraft skin into a player", commands.skin))

    kinds = ", ".join(FILE_KINDS)
    texture = command("texture", "Convert an image to a GPU texture, or back", commands.texture)
    texture.add_argument(
        "input", type=Path, metavar="IMAGE", help=f"{kinds}, or any image that Blender opens"
    )
    texture.add_argument(
        "-o", "--output", required=True, metavar="OUT", help=f"The file to write: {kinds}"
    )
    add_flags(texture, TextureOptions)

    preview = command("preview", "Record a VMD model moving, for Dolphin", commands.preview)
    preview.add_argument("input", type=Path, metavar="FILE.vmd", help="The model")
    preview.add_argument(
        "-o", "--output", type=Path, required=True, metavar="OUT.dff", help="The FIFO log to write"
    )
    add_flags(preview, PreviewOptions)

    inspect = command(
        "inspect", "Say what is in a file, and fail if it is invalid", commands.inspect
    )
    inspect.add_argument("input", type=Path, metavar="FILE", help=", ".join(INSPECTORS))

    batch = command("batch", "Run the commands of a jobs file over many files", commands.batch)
    batch.add_argument("input", type=Path, metavar="JOBS.toml", help="A [[job]] table for each")
    add_flags(batch, BatchOptions)

    demo = command("demo", "Write an example scene in every format", commands.demo)
    demo.add_argument("folder", type=Path, metavar="FOLDER", help="Where to write it")
    add_flags(demo, FileOptions)
    return parser


def _add_model_arguments(
    parser: ArgumentParser, output: str, help: str, inside_blender: bool
) -> None:
    parser.add_argument(
        "input",
        type=Path,
        nargs="?" if inside_blender else None,
        metavar="INPUT",
        help="A .blend, .glb, .gltf, .fbx or .obj file",
    )
    parser.add_argument("-o", "--output", required=True, metavar=output, help=help)
    for flag, thing in (("--scene", "scene"), ("--view-layer", "view layer")):
        text = f"The {thing} to take (default: the one that was active when the file was saved)"
        parser.add_argument(flag, metavar="NAME", help=text)


def _pairings_help() -> str:
    def codes(channels: dict[str, Channel], is_half: bool) -> str:
        return ", ".join(code for code, channel in channels.items() if channel.is_half == is_half)

    return " ".join(
        f"{kind} textures pair one of {codes(RGB, is_half)} with one of {codes(ALPHA, is_half)}."
        for kind, is_half in (("EXR", True), ("PNG", False))
    )


def _add_skin_arguments(skin: ArgumentParser) -> None:
    skin.add_argument("input", type=Path, metavar="SKIN.png", help="Or a Blockbench skin project")
    skin.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="OUT",
        help=f"The file to write: {', '.join(OUTPUT_SUFFIXES)}",
    )
    skin.add_argument("--pose", metavar="NAME|FILE.json", help=", ".join(POSE_PRESETS))
    items = ", ".join(ITEM_SUFFIXES)
    skin.add_argument("--hold", type=Path, metavar="ITEM", help=f"For the right hand: {items}")
    skin.add_argument("--hold-left", type=Path, metavar="ITEM", help="For the left hand")
    for options_class in (PlayerOptions, AttachOptions, PictureOptions, FileOptions):
        add_flags(skin, options_class)
    left = skin.add_argument_group("left item")
    _declare_options(skin, AttachOptions, prefix="left_")
    for spec in specs(AttachOptions):
        left.add_argument(
            f"--left-{spec.name}",
            default=SUPPRESS,
            help=f"As --{spec.name}, for --hold-left",
            **_flag_shape(spec),
        )


def add_flags(parser: ArgumentParser, options_class: type) -> None:
    """A flag for each option. One that is not given stays out of the namespace."""
    _declare_options(parser, options_class)
    groups: dict[str, Any] = {"": parser}
    for spec in specs(options_class):
        if spec.group not in groups:
            groups[spec.group] = parser.add_argument_group(spec.group.lower())
        shows_default = not spec.auto and spec.default != ()
        help = f"{spec.help} (default: {_as_typed(spec.default)})" if shows_default else spec.help
        groups[spec.group].add_argument(
            "--" + spec.name.replace("_", "-"),
            default=SUPPRESS,
            help=help.replace("%", "%%"),
            **_flag_shape(spec),
        )


def _declare_options(parser: ArgumentParser, options_class: type, prefix: str = "") -> None:
    """For jobs files, which give options as values and not as flags."""
    parser.set_defaults(option_sets=(*parser.get_default("option_sets"), (options_class, prefix)))


def _as_typed(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return " ".join(map(str, value)) if isinstance(value, tuple) else str(value)


def _flag_shape(spec: Spec) -> dict[str, Any]:
    if spec.type is bool:
        return {"action": BooleanOptionalAction}
    name = "|".join(spec.choices) if spec.choices else _PLACEHOLDERS[spec.type]
    if spec.count is None:
        return {"type": spec.type, "metavar": name, "nargs": "+", "action": "extend"}
    if spec.count == 1:
        return {"type": spec.type, "metavar": name}
    return {"type": spec.type, "metavar": tuple("XYZ"[: spec.count]), "nargs": spec.count}
