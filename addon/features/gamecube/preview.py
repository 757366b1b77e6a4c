"""Writes a viewer or a FIFO log that shows a VMD model in Dolphin. Needs no Blender."""

from collections.abc import Mapping
from pathlib import Path

from ...core import limits
from ...core.arrays import U8
from ...core.files import read_whole
from ...core.options import make_options
from ...core.output import Output
from ...core.report import Error, Progress, Report, Steps, quoted
from .format.preview import MAX_FRAMES, PreviewOptions, loop_length, pack, record, turntable

_VIEWER = Path(__file__).with_name("viewer.dol")  # The build makes it from console/.


def preview_steps(source: Path, path: Path, values: Mapping[str, object]) -> Steps[Report]:
    options = make_options(PreviewOptions, values)
    suffix = path.suffix.lower()
    if suffix not in (".dol", ".dff"):
        cure = "end its name in .dol or .dff"
        raise Error("BAD_OPTION", f"Dolphin would not know {quoted(path)}; {cure}")
    file = read_whole(source, limits.VMD)
    yield Progress(0, "Drawing")
    report = Report()
    if suffix == ".dol":
        data = pack(_read_viewer(), file, options.clip, options.frames, source)
    else:
        data = _record_turn(file, source, options, report)
    with Output([source]) as output:
        output.write(path, data)
    report.files = output.files
    report.stats["bytes"] = len(data)
    return report


def _read_viewer() -> bytes:
    if not _VIEWER.is_file():
        cure = "install Meshport again, or in a checkout run `make build`"
        raise Error("NOT_FOUND", f"The viewer {quoted(_VIEWER)} is missing; {cure}")
    return _VIEWER.read_bytes()


def _record_turn(file: bytes, source: Path, options: PreviewOptions, report: Report) -> U8:
    wanted = options.frames or loop_length(file, options.clip, source)
    report.stats["frames"] = count = min(wanted, MAX_FRAMES)
    if count < wanted:
        report.warn(
            "CLIP_CUT", f"The preview shows only the first minute of {quoted(options.clip)}"
        )
    return record(file, turntable(file, count, source, options.clip), source, small=True)
