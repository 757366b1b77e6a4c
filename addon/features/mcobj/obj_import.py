"""Importing Minecraft OBJ."""

from collections.abc import Mapping, Sequence

from ...core.options import make_options
from ...core.report import Report, Steps, drain
from ...feature import AnyPath
from .import_options import ObjImportOptions


def import_obj(path: AnyPath, **options: object) -> Report:
    """Adds an OBJ file to the scene, where its header says, and selects its objects."""
    return drain(import_steps([path], options))


def import_steps(paths: Sequence[AnyPath], values: Mapping[str, object]) -> Steps[Report]:
    """All of the files or none. The report's `files` are those that were read."""
    options = make_options(ObjImportOptions, values)

    from ...blender.context.paths import absolute
    from .blender.importing import import_files

    return (yield from import_files([absolute(path) for path in paths], options))
