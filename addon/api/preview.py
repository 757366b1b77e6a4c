"""Writes a FIFO log of a VMD model turning. Needs no Blender."""

from collections.abc import Mapping
from pathlib import Path

from ..files import read_bytes
from ..formats.gamecube.preview import PreviewOptions, record, turntable
from ..options import make_options
from ..output import Output
from ..report import Error, Progress, Report, Steps, quoted


def preview_steps(source: Path, path: Path, values: Mapping[str, object]) -> Steps[Report]:
    options = make_options(PreviewOptions, values)
    if path.suffix.lower() != ".dff":
        raise Error("BAD_OPTION", f"Dolphin would not know {quoted(path)}; end its name in .dff")
    file = read_bytes(source)
    yield Progress(0, "Drawing")
    log = record(file, turntable(file, options.frames, source), source)
    with Output([source]) as output:
        output.write(path, log)
    return Report(files=output.files, stats={"frames": options.frames, "bytes": len(log)})
