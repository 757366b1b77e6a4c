"""The public functions of Minecraft OBJ."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from ...core.options import make_options
from ...core.report import Report, Steps, drain
from ...feature import AnyPath, Exporter, NeedsBlender, absolute_path
from .format import header
from .format.files import FIRST_SIGNATURE as FIRST_SIGNATURE
from .format.header import Header as Header
from .import_options import ObjImportOptions
from .options import ObjOptions

if TYPE_CHECKING:
    from bpy.types import Object

    from . import blender as blender
else:
    blender = NeedsBlender(".blender", __package__)


def export_obj(
    path: AnyPath, objects: "Iterable[Object] | None" = None, **options: object
) -> Report:
    """Exports the objects, or the whole scene, as OBJ with a CommonMCOBJ header."""
    return drain(OBJ.steps(path, objects, options))


def import_obj(path: AnyPath, **options: object) -> Report:
    """Adds an OBJ file to the scene, where its header says, and selects its objects.

    With `replace=True` its blocks go into the objects of its earlier import, if there is one.
    """
    return drain(import_steps([path], options))


def import_steps(
    paths: Sequence[AnyPath], values: Mapping[str, object], target: "Object | None" = None
) -> Steps[Report]:
    """Imports all of the files, or none. The report's `files` are those that were read."""
    options = make_options(ObjImportOptions, values)
    return (yield from blender.import_files(paths, options, target))


def read_header(path: AnyPath) -> header.Header | None:
    """Reads an OBJ file's CommonMCOBJ header. Returns None if it has none. Needs no Blender."""
    return header.read_header(absolute_path(path))


OBJ = Exporter(
    command="obj",
    function="export_obj",
    label="Minecraft OBJ (CommonMCOBJ)",
    description="Export OBJ and MTL files with a CommonMCOBJ header, which MCprep reads",
    suffix=".obj",
    options=ObjOptions,
    write=lambda export, options: blender.write(export, options),
)
