"""Minecraft OBJ."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ...core.report import Progress, Report, Steps, drain, portion
from ...feature import CAPTURE_SHARE, AnyPath, Exporter, Job, absolute_path
from .format import header
from .options import ObjOptions

if TYPE_CHECKING:
    from bpy.types import Object

    from .format.export import ObjExport


def export_obj(
    path: AnyPath, objects: "Iterable[Object] | None" = None, **options: object
) -> Report:
    """Exports the objects, or the whole scene, as OBJ with a CommonMCOBJ header."""
    return drain(OBJ.steps(path, objects, options))


def read_header(path: AnyPath) -> header.Header | None:
    """The CommonMCOBJ header of an OBJ file, or None if it has none. Needs no Blender."""
    return header.read_header(absolute_path(path))


def _write(job: Job, options: ObjOptions) -> Steps[None]:
    from ...blender.context.temporary_settings import evaluation, frame_range, kept_frame
    from .format.export import ObjExport

    export = ObjExport(job.path, options, job.output, job.report)
    as_rendered = options.eval_mode == "render"
    evaluated = partial(evaluation, modifiers=options.apply_modifiers, as_rendered=as_rendered)
    with evaluated():
        if options.animation:
            frames = frame_range(options.start_frame, options.end_frame)
            job.report.stats["frames"] = len(frames)
            with kept_frame(as_rendered=as_rendered) as go_to:
                for done, frame in enumerate(frames):
                    go_to(frame)
                    with evaluated():  # again, for the settings that are animated
                        steps = _write_frame(job, options, export, frame)
                        yield from portion(steps, done / len(frames), (done + 1) / len(frames))
        else:
            yield from _write_frame(job, options, export, None)
    export.finish()


def _write_frame(
    job: Job, options: ObjOptions, export: "ObjExport", frame: int | None
) -> Steps[None]:
    from ...blender.capture.scene import capture
    from ...snapshot.request import Needs
    from .blender.worlds import find_world
    from .format.materials import inputs_written

    needs = Needs(
        normals=options.normals,
        uvs=options.uvs,
        colors=options.colors,
        triangles=options.triangulate,
        loose_edges=True,
        loose_vertices=True,
        smoothing="switch",
        material_inputs=inputs_written(options.pbr_extensions) if options.materials else (),
    )
    if options.smooth_groups:
        needs = replace(needs, smoothing="bitflags" if options.smooth_group_bitflags else "groups")
    scene, images = capture(job.objects, needs, job.report)
    world = find_world(job.objects)
    if not options.apply_transform:
        scene = replace(scene, nodes=tuple(node._replace(matrix=np.eye(4)) for node in scene.nodes))
        # An imported mesh lies on its side in its own space, which gets a warning.
        world = world and replace(world, placements=(np.eye(4),))
    yield Progress(CAPTURE_SHARE, "Reading the scene")
    yield from portion(export.write(scene, images, world, frame), CAPTURE_SHARE, 1.0)


OBJ = Exporter(
    command="obj",
    function="export_obj",
    label="Minecraft OBJ (CommonMCOBJ)",
    description="Export OBJ and MTL files with a CommonMCOBJ header, which MCprep reads",
    suffix=".obj",
    options=ObjOptions,
    write=_write,
)
