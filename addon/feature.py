"""How a feature declares itself to the dialogs, the command line and the batch."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from .core.options import make_options, specs
from .core.report import Inspection, Report, Steps

AnyPath: TypeAlias = str | os.PathLike[str]


class NeedsBlender:
    """Stands in for a module that imports bpy, and loads it when one of its names is first used.

    So the package loads without Blender. Where Blender is missing, that use raises NO_BLENDER.
    """

    def __init__(self, name: str, package: str) -> None:
        self._name, self._package = name, package

    def __getattr__(self, name: str) -> Any:
        import_module(".blender", __package__)
        return getattr(import_module(self._name, self._package), name)


if TYPE_CHECKING:
    from bpy.types import Object

    from .blender import export
    from .blender.context import paths
else:
    paths = NeedsBlender(".blender.context.paths", __package__)
    export = NeedsBlender(".blender.export", __package__)


def absolute_path(path: AnyPath) -> Path:
    """Makes a path absolute without loading Blender. Inside it, // is the open file's folder."""
    if os.fspath(path).startswith("//") and "bpy" in sys.modules:
        return paths.absolute(path)
    return Path(path).absolute()


class Form(NamedTuple):
    """One of several kinds of file that an exporter writes. The path's suffix chooses it."""

    label: str
    description: str
    unused_options: tuple[str, ...] = ()  # which the dialog hides


@dataclass(frozen=True, kw_only=True)
class Exporter:
    """A format that is written from the scene. It gets a command, a batch job and a dialog."""

    command: str
    function: str  # its name in the Python API, and its operator's
    label: str
    description: str
    suffix: str  # empty if it writes to a folder; then the feature has its own operator
    forms: Mapping[str, Form] = field(default_factory=dict, hash=False)  # by suffix, if several
    options: type  # with selected_only and collection among its fields
    write: "Callable[[export.Export, Any], Steps[None]]"
    remark: Callable[[Report], str] = lambda report: ""  # a few words for the user on the result
    check_command: Callable[[Any], None] = lambda options: None  # refuses what only a dialog can do
    epilog: str = ""  # ends the command's help
    is_noisy: bool = False  # Blender prints while it runs, which only --verbose shows

    @property
    def operator(self) -> str:
        return f"meshport.{self.function}"

    @property
    def suffixes(self) -> list[str]:
        return list(self.forms) or [self.suffix]

    def suffix_for(self, path: AnyPath) -> str:
        """Returns the suffix of the form that a path names, or else the default one."""
        given = Path(path).suffix.lower()
        return given if given in self.forms else self.suffix

    def steps(
        self,
        path: AnyPath,
        objects: "Iterable[Object] | None",
        values: Mapping[str, object],
        inputs: Iterable[Path] = (),
    ) -> Steps[Report]:
        """Runs the export. `inputs` are imported files, which must not be overwritten."""
        options: Any = make_options(self.options, values)
        suffix = self.suffix_for(path)
        return (yield from export.run(self.write, path, suffix, objects, options, inputs))


class Argument(NamedTuple):
    """A command's input or output, as its help shows it."""

    placeholder: str
    help: str


class OptionSet(NamedTuple):
    """A class of options. A command that takes one twice gives the second a prefix and a title."""

    options: type
    prefix: str = ""
    title: str = ""


@dataclass(kw_only=True)
class Invocation:
    """What a command is asked to do, on the command line or by a batch job."""

    input: Path | None = None
    output: str = ""  # as typed, since a slash at its end has a meaning
    options: Mapping[str, object] = field(default_factory=dict)  # only those that were given
    verbose: bool = False
    opened: list[Path] = field(default_factory=list)  # what the command read with its input

    @property
    def source(self) -> Path:
        """The input of a command that always has one."""
        assert self.input is not None
        return self.input

    def values(self, options_class: type, prefix: str = "") -> dict[str, object]:
        """Returns the given options of one class, by their names without the prefix."""
        names = (spec.name for spec in specs(options_class))
        return {n: self.options[prefix + n] for n in names if prefix + n in self.options}


@dataclass(frozen=True, kw_only=True)
class Command:
    """A command of the command line, which a batch job can run too."""

    name: str
    help: str
    input: Argument | None
    output: Argument | None  # follows -o, unless the command has no input
    option_sets: tuple[OptionSet, ...] = ()
    run: Callable[[Invocation], Steps[Report] | Inspection]
    epilog: str = ""
    is_noisy: bool = False
    exporter: Exporter | None = None  # if its input is a model, to be opened for this exporter
    uses_blender: bool = True  # false if it never does, so that a batch's workers need not load it

    def option_names(self) -> list[str]:
        return [prefix + spec.name for cls, prefix, _ in self.option_sets for spec in specs(cls)]

    def check(self, invocation: Invocation) -> None:
        """Refuses a wrong option at once, before Blender starts."""
        for options_class, prefix, _ in self.option_sets:
            values = invocation.values(options_class, prefix)
            if not values:  # the defaults are valid
                continue
            options: Any = make_options(options_class, values)
            if self.exporter and options_class is self.exporter.options:
                self.exporter.check_command(options)


# Reads a model file into the empty scene, for an exporter. Its report lists the files it read.
Importer: TypeAlias = Callable[[Exporter | None, Path], Report]


@dataclass(frozen=True, kw_only=True)
class Feature:
    exporters: tuple[Exporter, ...] = ()
    commands: tuple[Command, ...] = ()
    inspectors: Mapping[str, Callable[[Path], Inspection]] = field(
        default_factory=dict
    )  # by suffix
    importers: Mapping[str, Importer] = field(default_factory=dict)  # by suffix
    # The name of a module with CLASSES to register. It may have an IMPORT_MENU, of operators and
    # their labels, and a function add_properties(stack).
    ui: str = ""
