"""Says what is in a file of one of our formats. Needs no Blender."""

from collections.abc import Callable
from pathlib import Path

from ..core.report import Error, Inspection, quoted
from ..features.gamecube.format.bti import inspect_bti
from ..features.gamecube.format.inspect import inspect_vmd
from ..features.mcobj.format.inspect import inspect_obj
from ..features.scene.format.inspect import inspect_scene
from ..images.dds import inspect_dds

INSPECTORS: dict[str, Callable[[Path], Inspection]] = {
    ".obj": inspect_obj,
    ".scene": inspect_scene,
    ".vmd": inspect_vmd,
    ".dds": inspect_dds,
    ".bti": inspect_bti,
}


def inspect_file(path: Path) -> Inspection:
    inspector = INSPECTORS.get(path.suffix.lower())
    if inspector is None:
        raise Error(
            "BAD_INPUT", f"Cannot inspect {quoted(path)}; give one of {', '.join(INSPECTORS)}"
        )
    return inspector(path)
