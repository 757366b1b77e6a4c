"""Captures the scene and writes it as scene files."""

from typing import Any

from ...blender.export import CAPTURE_SHARE, Export
from ...core.report import Error, Steps, scale_progress
from ...snapshot.lean_rigs import with_deforming_bones
from ...snapshot.request import CaptureRequest
from .format import materials
from .format.export import SceneExport
from .format.pack.export import PackExport
from .options import PACK_SUFFIX, SceneOptions


def write(export: Export, options: SceneOptions) -> Steps[None]:
    is_pack = export.path.suffix.lower() == PACK_SUFFIX
    options = options.for_pack() if is_pack else options
    clips: Any = options.clips
    request = CaptureRequest(
        colors=options.vertex_colors,
        triangles=True,
        materials=materials.support(options),
        tangents=True,
        distinct_meshes=True,
        morphs=True,
        skeletons=options.armatures,
        clips=clips,
        level_clips=True,
        lights=options.lights,
        cameras=options.cameras,
        world=options.world,
        sky_size=options.sky_size,
        uv_sets=True,
        metres=True,
        properties=options.custom_properties,
    )
    scene, images = yield from export.capture(request, options)
    if options.bones == "deform":
        scene = with_deforming_bones(scene, inherits_scale=False)
    if not scene.nodes:
        raise Error(
            "NOTHING_TO_EXPORT",
            "Nothing to export: no chosen object is visible; select or unhide some",
        )
    form = PackExport if is_pack else SceneExport
    writer = form(export.path, scene, options, export.output, export.report)
    yield from scale_progress(writer.write(images), CAPTURE_SHARE, 1.0)
