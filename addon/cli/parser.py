"""The commands and their flags."""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction
from pathlib import Path
from typing import Any

from .. import _native
from ..batch.command import BATCH
from ..commands import COMMANDS
from ..core.options import Spec, specs
from ..feature import Command, OptionSet

_PLACEHOLDERS = {int: "N", float: "F", str: "TEXT", Path: "FILE"}


def build_parser(inside_blender: bool) -> ArgumentParser:
    parser = ArgumentParser(
        prog="blender -c meshport" if inside_blender else "meshport",
        description="Gets game assets out of Blender.",
        epilog="Exit codes: 0 done, 1 failed, 2 wrong usage.",
    )
    parser.add_argument("--version", action="version", version=f"meshport {_native.VERSION}")
    choices = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in (*COMMANDS.values(), BATCH):
        # Abbreviated flags would break scripts whenever an option is added.
        own = choices.add_parser(
            command.name,
            help=command.help,
            description=command.help,
            epilog=command.epilog,
            allow_abbrev=False,
        )
        own.set_defaults(command=command, input=None, output="")
        own.add_argument("--json", action="store_true", help="Print only the report, as JSON")
        own.add_argument("--report", type=Path, metavar="FILE", help="Write that JSON to a file")
        own.add_argument("--verbose", action="store_true", help="Show Blender's own messages")
        _add_files(own, command, inside_blender)
        for option_set in command.option_sets:
            _add_flags(own, option_set)
    return parser


def _add_files(parser: ArgumentParser, command: Command, inside_blender: bool) -> None:
    if command.input:
        placeholder, help = command.input
        count = "?" if inside_blender and command.exporter else None  # none means the open file
        parser.add_argument("input", type=Path, nargs=count, metavar=placeholder, help=help)
    if command.output:
        placeholder, help = command.output
        if command.input:
            parser.add_argument("-o", "--output", required=True, metavar=placeholder, help=help)
        else:
            parser.add_argument("output", metavar=placeholder, help=help)


def _add_flags(parser: ArgumentParser, option_set: OptionSet) -> None:
    """Adds a flag for each option. One that is not given stays out of the namespace."""
    groups: dict[str, Any] = {"": parser}
    for spec in specs(option_set.options):
        title = option_set.title or spec.group.lower()
        if title not in groups:
            groups[title] = parser.add_argument_group(title)
        shows_default = not spec.auto and spec.default != ()
        help = f"{spec.help} (default: {_as_typed(spec.default)})" if shows_default else spec.help
        if option_set.prefix:
            help = f"As {_flag(spec.name)}, for the {title}"
        name = option_set.prefix + spec.name
        groups[title].add_argument(
            _flag(name.removesuffix("s") if _is_repeated(spec) else name),
            dest=name,
            default=SUPPRESS,
            help=help.replace("%", "%%"),
            **_flag_shape(spec),
        )


def _is_repeated(spec: Spec) -> bool:
    """Tells whether the option is a list of paths, with a flag for each: --pack A --pack B."""
    return spec.type is Path and spec.count is None


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _as_typed(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return " ".join(map(str, value)) if isinstance(value, tuple) else str(value)


def _flag_shape(spec: Spec) -> dict[str, Any]:
    if spec.type is bool:
        return {"action": BooleanOptionalAction}
    name = "|".join(spec.choices) if spec.choices else _PLACEHOLDERS[spec.type]
    if _is_repeated(spec):
        return {"type": Path, "metavar": "PATH", "action": "append"}
    if spec.count is None:
        return {"type": spec.type, "metavar": name, "nargs": "+", "action": "extend"}
    if spec.count == 1:
        return {"type": spec.type, "metavar": name}
    return {"type": spec.type, "metavar": tuple("XYZ"[: spec.count]), "nargs": spec.count}
