"""The memory that a model takes on the console."""

from .... import _native
from ....core.report import Report

_MIB = 1 << 20


def report_memory(report: Report, files: int, working: int) -> None:
    """Notes the bytes that a model's files and one instance need. Warns if they cannot fit."""
    total = files + working
    report.stats |= {"working_memory": working, "memory": total}
    if total > _native.GAMECUBE_MEMORY:
        report.warn(
            "LARGER_THAN_CONSOLE",
            f"The model needs {total / _MIB:.1f} MiB, and a GameCube has "
            f"{_native.GAMECUBE_MEMORY // _MIB} MiB for the whole game; use smaller textures or "
            "formats, or export it in parts",
        )
