"""The public function of scene files."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ...core.report import Report, drain
from ...feature import AnyPath, Exporter, NeedsBlender
from .options import SceneOptions

if TYPE_CHECKING:
    from bpy.types import Object

    from . import blender
else:
    blender = NeedsBlender(".blender", __package__)


def export_scene(
    path: AnyPath, objects: "Iterable[Object] | None" = None, **options: object
) -> Report:
    """Exports the objects, or the whole scene, as a .scene with its meshes, textures and clips."""
    return drain(SCENE.steps(path, objects, options))


SCENE = Exporter(
    command="scene",
    function="export_scene",
    label="Scene Files (.scene)",
    description="Export a scene for your own renderer, with skins, lights and BC7 textures",
    suffix=".scene",
    options=SceneOptions,
    write=lambda export, options: blender.write(export, options),
)
