"""Minecraft worlds: OBJ and MTL files with a CommonMCOBJ header."""

from pathlib import Path

from ...core.report import Report
from ...feature import Exporter, Feature
from .api import OBJ, import_obj
from .format.inspect import inspect_obj


def _open(exporter: Exporter | None, path: Path) -> Report:
    """Imports a command's input. Only an OBJ's header can record that a far world was moved."""
    return import_obj(path, move_near_origin=exporter is OBJ)


FEATURE = Feature(
    exporters=(OBJ,),
    inspectors={".obj": inspect_obj},
    importers={".obj": _open},
    ui=f"{__name__}.ui",
)
