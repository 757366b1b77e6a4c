"""Captures the scene and writes it as a VMD file."""

from contextlib import suppress
from pathlib import Path
from typing import cast

from ... import _native
from ...blender.export import CAPTURE_SHARE, Export
from ...core import dependencies
from ...core.report import Steps, scale_progress
from ...snapshot.lean_rigs import with_deforming_bones
from ...snapshot.request import CaptureRequest, ClipChoice
from .format import materials
from .format.config import read_config
from .format.export import VmdExport
from .options import VmdOptions


def write(export: Export, options: VmdOptions) -> Steps[None]:
    config = {}
    if path := options.config or (_config_beside(export.model) if options.find_config else None):
        config = read_config(path, export.report)
        export.output.protect([path])
        export.report.stats["config"] = str(path)
    request = CaptureRequest(
        colors=options.vertex_colors,
        extra_layers=options.extra_layers,
        triangles=True,
        loose_edges=True,
        materials=materials.support(options),
        distinct_meshes=True,
        skeletons=options.armatures,
        clips=cast(ClipChoice, options.clips),
        max_frames=_native.VMD_MAX_FRAMES,
        properties=True,
    )
    scene, images = yield from export.capture(request, options)
    if options.bones == "deform":
        scene = with_deforming_bones(scene, inherits_scale=True)
    export.output.protect(scene.source_files())
    writer = VmdExport(scene, images, config, options, export.report)
    data = yield from scale_progress(writer.encode(), CAPTURE_SHARE, 1.0)
    export.output.write(export.path, data, root=True)


def _config_beside(model: Path | None) -> Path | None:
    """Finds the config.txt beside the model, in any letter case, as Windows would."""
    if model is None:
        return None
    dependencies.note("search", model.with_name("config.txt"))
    with suppress(OSError):
        found = model.parent.glob("[cC][oO][nN][fF][iI][gG].[tT][xX][tT]")
        return max((path for path in found if path.is_file()), default=None)
    return None
