"""Writes a FIFO log of a VMD model turning, and playing a clip. Needs no Blender."""

from collections.abc import Mapping
from pathlib import Path

from ...core import limits
from ...core.files import read_whole
from ...core.options import make_options
from ...core.output import Output
from ...core.report import Error, Progress, Report, Steps, quoted
from .format.preview import MAX_FRAMES, PreviewOptions, loop_length, record, turntable


def preview_steps(source: Path, path: Path, values: Mapping[str, object]) -> Steps[Report]:
    options = make_options(PreviewOptions, values)
    if path.suffix.lower() != ".dff":
        raise Error("BAD_OPTION", f"Dolphin would not know {quoted(path)}; end its name in .dff")
    file = read_whole(source, limits.VMD)
    yield Progress(0, "Drawing")
    wanted = options.frames or loop_length(file, options.clip, source)
    count = min(wanted, MAX_FRAMES)
    log = record(file, turntable(file, count, source, options.clip), source)
    with Output([source]) as output:
        output.write(path, log)
    report = Report(files=output.files, stats={"frames": count, "bytes": len(log)})
    if count < wanted:
        report.warn(
            "CLIP_CUT", f"The preview shows only the first minute of {quoted(options.clip)}"
        )
    return report
