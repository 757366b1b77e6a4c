"""GameCube VMD."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, cast

from ...core import dependencies
from ...core.report import Progress, Report, Steps, drain, portion
from ...feature import CAPTURE_SHARE, AnyPath, Exporter, Job
from .options import VmdOptions

if TYPE_CHECKING:
    from bpy.types import Object


def export_vmd(
    path: AnyPath, objects: "Iterable[Object] | None" = None, **options: object
) -> Report:
    """Exports the objects, or the whole scene, as one VMD model with its textures and clips."""
    return drain(VMD.steps(path, objects, options))


def _write(job: Job, options: VmdOptions) -> Steps[None]:
    from ...snapshot.request import ClipChoice, Needs
    from .format import materials
    from .format.clips import MOST_FRAMES
    from .format.config import read_config
    from .format.export import VmdExport

    config = {}
    if path := options.config or (_config_beside(job.model) if options.find_config else None):
        config = read_config(path, job.report)
        job.output.protect([path])
        job.report.stats["config"] = str(path)
    needs = Needs(
        colors=options.vertex_colors,
        extra_layers=options.extra_layers,
        triangles=True,
        loose_edges=True,
        material_inputs=materials.INPUTS,
        distinct_meshes=True,
        skeletons=options.armatures,
        clips=cast(ClipChoice, options.clips),
        motions=options.clips != "none",
        most_frames=MOST_FRAMES,
        properties=True,
    )
    scene, images = job.capture(needs, options)
    yield Progress(CAPTURE_SHARE, "Reading the scene")
    job.output.protect(scene.source_files())
    export = VmdExport(scene, images, config, options, job.report)
    data = yield from portion(export.encode(), CAPTURE_SHARE, 1.0)
    job.output.write(job.path, data, root=True)


def _config_beside(model: Path | None) -> Path | None:
    """In any letter case, as on the systems where most are written."""
    if model is None:
        return None
    dependencies.note("search", model.with_name("config.txt"))
    with suppress(OSError):
        found = model.parent.glob("[cC][oO][nN][fF][iI][gG].[tT][xX][tT]")
        return max((path for path in found if path.is_file()), default=None)
    return None


VMD = Exporter(
    command="vmd",
    function="export_vmd",
    label="GameCube VMD (.vmd)",
    description="Export a GameCube and Wii model, with display lists, TEV materials and textures",
    suffix=".vmd",
    options=VmdOptions,
    write=_write,
)
