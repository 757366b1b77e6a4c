"""The commands that the command line and batch jobs share, and how one is run."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from .core.options import make_options, option, validate
from .core.report import Error, Inspection, Report, drain, escaped, out_of_memory, quoted
from .core.terminal import blender_output, progress_bar
from .demo import DEMO
from .feature import Argument, Command, Exporter, Invocation, NeedsBlender, OptionSet
from .features import EXPORTERS, FEATURES, IMPORTERS, INSPECTORS

if TYPE_CHECKING:
    from .blender.context import inputs
else:
    inputs = NeedsBlender(".blender.context.inputs", __package__)

FAILURES = (Error, MemoryError, OSError)  # anything else that a command raises is a bug

_MAX_FILES_SHOWN = 12
_SAVED = "By default, the one that was active when the file was saved"


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    scene: str | None = option(None, "Scene", f"The scene to take. {_SAVED}")
    view_layer: str | None = option(None, "View Layer", f"The view layer to take. {_SAVED}")

    def __post_init__(self) -> None:
        validate(self)


def run_command(command: Command, call: Invocation) -> Inspection:
    """Runs a command to its end. Returns its report, and the lines that tell a person of it."""
    command.check(call)
    warnings = _open_model(call, command.exporter).warnings if command.exporter else []
    steps = command.run(call)
    if isinstance(steps, Inspection):
        return steps
    is_shown = call.verbose or not command.is_noisy
    with blender_output(shown=is_shown, keep_stderr=True), progress_bar() as show_progress:
        report = drain(steps, show_progress)
    report.warnings[:0] = warnings
    remark = command.exporter.remark(report) if command.exporter else ""
    return Inspection(report, [*filter(None, (*_summary(report), remark))])


def as_error(failure: Error | MemoryError | OSError) -> Error:
    if isinstance(failure, MemoryError):
        return out_of_memory()
    if isinstance(failure, OSError):
        cure = "check that the files and the current folder can be reached"
        return Error("CANNOT_READ", f"{failure}; {cure}")
    return failure


def open_input(path: Path, exporter: Exporter | None = None) -> Report:
    """Opens a model in place of whatever was open. The report lists the files that were read."""
    importers = {suffix: partial(read, exporter) for suffix, read in IMPORTERS.items()}
    return inputs.open_input(path, importers)


def inspect_file(path: Path) -> Inspection:
    """Says what is in a file of one of our formats. Needs no Blender."""
    inspector = INSPECTORS.get(path.suffix.lower())
    if inspector is None:
        raise Error(
            "BAD_INPUT", f"Cannot inspect {quoted(path)}; give one of {', '.join(INSPECTORS)}"
        )
    return inspector(path)


def _open_model(call: Invocation, exporter: Exporter) -> Report:
    """Opens the input, if one was named, and switches to the chosen scene and view layer."""
    chosen = make_options(ModelOptions, call.values(ModelOptions))
    with blender_output(shown=call.verbose):
        opened = open_input(call.input.absolute(), exporter) if call.input else Report()
        call.opened += opened.files
        inputs.switch_to(chosen.scene, chosen.view_layer)
    return opened


def _summary(report: Report) -> list[str]:
    lines = [f"wrote {escaped(path)}" for path in report.files[:_MAX_FILES_SHOWN]]
    if len(report.files) > _MAX_FILES_SHOWN:
        lines.append(f"and {len(report.files) - _MAX_FILES_SHOWN} more files")
    counts = {name: value for name, value in report.stats.items() if isinstance(value, int)}
    return [*lines, ", ".join(f"{name.replace('_', ' ')}: {n:,}" for name, n in counts.items())]


def _export_command(exporter: Exporter) -> Command:
    forms = f": {' or '.join(exporter.forms)}" if exporter.forms else ""
    output = Argument(f"OUT{exporter.suffix}", f"The file to write{forms}")
    return Command(
        name=exporter.command,
        help=exporter.description,
        input=Argument("INPUT", f"A model: .blend, .glb, .gltf, .fbx, {', '.join(IMPORTERS)}"),
        output=output if exporter.suffix else Argument("FOLDER", "Where to write the files"),
        option_sets=(OptionSet(ModelOptions), OptionSet(exporter.options)),
        run=lambda c: exporter.steps(c.output, None, c.values(exporter.options), c.opened),
        epilog=exporter.epilog,
        is_noisy=exporter.is_noisy,
        exporter=exporter,
    )


_INSPECT = Command(
    name="inspect",
    help="Say what is in a file, and fail if it is invalid",
    input=Argument("FILE", ", ".join(INSPECTORS)),
    output=None,
    run=lambda call: inspect_file(call.source),
)
_OF_FEATURES = (command for feature in FEATURES for command in feature.commands)
COMMANDS = {c.name: c for c in (*map(_export_command, EXPORTERS), *_OF_FEATURES, _INSPECT, DEMO)}
