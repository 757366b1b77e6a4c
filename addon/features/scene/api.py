"""The public function of scene files."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ...core.report import Report, drain
from ...feature import AnyPath, Exporter, Form, NeedsBlender
from .options import PACK_SUFFIX, TEXT_ONLY, SceneOptions

if TYPE_CHECKING:
    from bpy.types import Object

    from . import blender
else:
    blender = NeedsBlender(".blender", __package__)


def export_scene(
    path: AnyPath, objects: "Iterable[Object] | None" = None, **options: object
) -> Report:
    """Exports the objects, or the whole scene, as a .scene with its meshes, textures and clips.

    A path that ends in .scenepack gives the same content as one binary file.
    """
    return drain(SCENE.steps(path, objects, options))


SCENE = Exporter(
    command="scene",
    function="export_scene",
    label="Scene Files (.scene)",
    description="Export a scene for your own renderer, with skins, lights and BC7 textures",
    suffix=".scene",
    forms={
        ".scene": Form("Text (.scene)", "JSON, text meshes and DDS textures, in a folder"),
        PACK_SUFFIX: Form("Pack (.scenepack)", "One file that a game uses as it lies", TEXT_ONLY),
    },
    options=SceneOptions,
    write=lambda export, options: blender.write(export, options),
)
