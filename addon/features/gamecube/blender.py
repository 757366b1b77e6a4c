"""Captures the scene and writes it as a VMD file."""

from contextlib import suppress
from pathlib import Path
from typing import cast

from ... import _native
from ...blender.baking.vertex_lighting import bake_vertex_lighting
from ...blender.context.temporary_settings import evaluation
from ...blender.export import CAPTURE_SHARE, Export
from ...core import dependencies
from ...core.report import Steps, scale_progress
from ...snapshot.lean_rigs import with_deforming_bones
from ...snapshot.request import CaptureRequest, ClipChoice
from .format import materials
from .format.config import read_config
from .format.export import VmdExport
from .options import VmdOptions

_LIGHTING_END = 0.9  # on the progress bar


def write(export: Export, options: VmdOptions) -> Steps[None]:
    config = {}
    if path := options.config or (_config_beside(export.model) if options.find_config else None):
        config = read_config(path, export.report)
        export.output.protect([path])
        export.report.stats["config"] = str(path)
    if options.shared_textures:
        export.output.protect([options.shared_textures])
    request = CaptureRequest(
        colors=options.vertex_colors,
        extra_layers=options.extra_layers,
        triangles=True,
        loose_edges=True,
        materials=materials.support(options),
        distinct_meshes=True,
        skeletons=options.armatures,
        clips=cast(ClipChoice, options.clips),
        look_clips=True,
        max_frames=_native.VMD_MAX_FRAMES,
        properties=True,
    )
    scene, images = yield from export.capture(request, options)
    if options.bake_lighting:
        with evaluation(
            modifiers=options.apply_modifiers,
            as_rendered=options.eval_mode == "render",
            at_rest=options.armatures,
        ):
            steps = bake_vertex_lighting(scene, options.lighting_samples, export.report)
            scene = yield from scale_progress(steps, CAPTURE_SHARE, _LIGHTING_END)
    start = _LIGHTING_END if options.bake_lighting else CAPTURE_SHARE
    if options.bones == "deform":
        scene = with_deforming_bones(scene, inherits_scale=True)
    export.output.protect(scene.source_files())
    writer = VmdExport(scene, images, config, options, export.report)
    data = yield from scale_progress(writer.encode(), start, 1.0)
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
