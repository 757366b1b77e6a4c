"""What each command does with its parsed arguments."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from ..api.inspect import inspect_file
from ..batch.options import BatchOptions
from ..core.options import make_options, specs
from ..core.report import (
    Error,
    Inspection,
    Notice,
    Report,
    Steps,
    describe_clips,
    drain,
    escaped,
    out_of_memory,
)
from ..demo.writing import demo_steps
from ..features import Exporter
from ..features.gamecube.format.preview import PreviewOptions
from ..features.gamecube.preview import preview_steps
from ..features.pivot.blender.bake import PIVOT
from ..features.pivot.options import PivotOptions
from ..features.player.command import Held, PictureOptions, skin_steps
from ..features.player.options import AttachOptions, PlayerOptions
from ..features.texture.api import texture_steps
from ..features.texture.options import TextureOptions
from .terminal import blender_output, progress_bar

FAILURES = (Error, MemoryError, OSError)  # anything else that a command raises is a bug

_MOST_FILES_SHOWN = 12


def as_error(failure: Error | MemoryError | OSError) -> Error:
    if isinstance(failure, MemoryError):
        return out_of_memory()
    if isinstance(failure, OSError):
        cure = "check that the files and the current folder can be reached"
        return Error("CANNOT_READ", f"{failure}; {cure}")
    return failure


def export(exporter: Exporter, parsed: Namespace) -> Inspection:
    values = given_options(exporter.options, parsed)
    # Only an OBJ's header can record that a far world was moved.
    opened = _open_input(parsed, move_near_origin=exporter.suffix == ".obj")
    return _finish(exporter.steps(parsed.output, None, values, opened.files), opened.warnings)


def pivot(parsed: Namespace) -> Inspection:
    values = given_options(PivotOptions, parsed)
    if values.get("in_place"):
        raise Error(
            "BAD_OPTION",
            "--in-place would add the UV map to a scene that this command never saves; "
            "leave it out for a merged model, or bake from Blender's sidebar or a script",
        )
    opened = _open_input(parsed)
    steps = PIVOT.steps(parsed.output, None, values, opened.files)
    return _finish(steps, opened.warnings, hush=not parsed.verbose)


def skin(parsed: Namespace) -> Inspection:
    right = given_options(AttachOptions, parsed)
    left = given_options(AttachOptions, parsed, prefix="left_")
    held = []
    for flag, item, values, bone in (
        ("--hold", parsed.hold, right, "right_hand"),
        ("--hold-left", parsed.hold_left, left, "left_hand"),
    ):
        if item:
            held.append(Held(Path(item).absolute(), {"bone": bone} | values))
        elif values:
            raise Error("BAD_OPTION", f"There is no item for {', '.join(values)}; add {flag} ITEM")
    steps = skin_steps(
        parsed.input.absolute(),
        parsed.output.absolute(),
        player=given_options(PlayerOptions, parsed),
        pose=parsed.pose,
        held=held,
        picture=given_options(PictureOptions, parsed),
        overwrite=getattr(parsed, "overwrite", False),
    )
    return _finish(steps, hush=not parsed.verbose)


def texture(parsed: Namespace) -> Inspection:
    values = given_options(TextureOptions, parsed)
    return _finish(texture_steps(parsed.input, parsed.output, values))


def preview(parsed: Namespace) -> Inspection:
    values = given_options(PreviewOptions, parsed)
    return _finish(preview_steps(parsed.input, parsed.output.absolute(), values))


def inspect(parsed: Namespace) -> Inspection:
    return inspect_file(parsed.input)


def demo(parsed: Namespace) -> Inspection:
    steps = demo_steps(parsed.folder.absolute(), overwrite=getattr(parsed, "overwrite", False))
    return _finish(steps, hush=not parsed.verbose)


def batch(parsed: Namespace) -> Inspection:
    from ..batch.run import run_batch  # which runs the commands of this module

    options = make_options(BatchOptions, given_options(BatchOptions, parsed))
    return run_batch(parsed.input, options, verbose=parsed.verbose)


def given_options(options_class: type, parsed: Namespace, prefix: str = "") -> dict[str, object]:
    """Checked here already, so that a wrong value is refused before Blender starts."""
    names = [spec.name for spec in specs(options_class)]
    values = {name: getattr(parsed, prefix + name) for name in names if prefix + name in parsed}
    make_options(options_class, values)
    return values


def _open_input(parsed: Namespace, *, move_near_origin: bool = False) -> Report:
    """Opens the input, if one was named, at the chosen scene. Reports the files that it opened."""
    with blender_output(shown=parsed.verbose):
        from ..blender.context.blend_files import switch_to
        from ..blender.context.inputs import open_input

        opened = Report()
        if parsed.input:
            opened = open_input(parsed.input.absolute(), move_near_origin=move_near_origin)
        parsed.opened_files = opened.files  # for --report to spare
        switch_to(parsed.scene, parsed.view_layer)
    return opened


def _finish(
    steps: Steps[Report], earlier: Sequence[Notice] = (), *, hush: bool = False
) -> Inspection:
    """`hush` is for jobs in which Blender prints a line for every object or sample."""
    with blender_output(shown=not hush, spare_stderr=True), progress_bar() as show_progress:
        report = drain(steps, show_progress)
    report.warnings[:0] = earlier
    lines = [f"wrote {escaped(path)}" for path in report.files[:_MOST_FILES_SHOWN]]
    if len(report.files) > _MOST_FILES_SHOWN:
        lines.append(f"and {len(report.files) - _MOST_FILES_SHOWN} more files")
    counts = [
        f"{k.replace('_', ' ')}: {v:,}" for k, v in report.stats.items() if isinstance(v, int)
    ]
    return Inspection(report, [*lines, *filter(None, (", ".join(counts), describe_clips(report)))])
