""".scene files."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ...core.report import Progress, Report, Steps, drain, portion
from ...feature import CAPTURE_SHARE, AnyPath, Exporter, Job
from .options import SceneOptions

if TYPE_CHECKING:
    from bpy.types import Object


def export_scene(
    path: AnyPath, objects: "Iterable[Object] | None" = None, **options: object
) -> Report:
    """Exports the objects, or the whole scene, as a .scene with its meshes, textures and clips."""
    return drain(SCENE.steps(path, objects, options))


def _write(job: Job, options: SceneOptions) -> Steps[None]:
    from ...snapshot.request import Needs
    from .format import materials
    from .format.export import SceneExport

    clips: Any = options.clips if options.armatures else "none"
    needs = Needs(
        colors=options.vertex_colors,
        triangles=True,
        material_inputs=materials.INPUTS,
        tangents=True,
        distinct_meshes=True,
        skeletons=options.armatures,
        clips=clips,
        lights=options.lights,
        cameras=options.cameras,
        properties=options.custom_properties,
    )
    scene, images = job.capture(needs, options)
    yield Progress(CAPTURE_SHARE, "Reading the scene")
    export = SceneExport(job.path, scene, options, job.output, job.report)
    yield from portion(export.write(images), CAPTURE_SHARE, 1.0)


SCENE = Exporter(
    command="scene",
    function="export_scene",
    label="Scene Files (.scene)",
    description="Export a scene for your own renderer, with skins, lights and BC7 textures",
    suffix=".scene",
    options=SceneOptions,
    write=_write,
)
