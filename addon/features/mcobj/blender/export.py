"""Captures the scene, or each frame of a sequence, and writes it as OBJ."""

from dataclasses import replace
from functools import partial

import numpy as np

from ....blender.capture.scene import capture
from ....blender.context.temporary_settings import evaluation, frame_range, kept_frame
from ....blender.export import CAPTURE_SHARE, Export
from ....core.report import Steps, scale_progress
from ....snapshot.request import CaptureRequest
from ..format.export import ObjExport
from ..format.materials import support
from ..options import ObjOptions
from .worlds import find_world


def write(export: Export, options: ObjOptions) -> Steps[None]:
    writer = ObjExport(export.path, options, export.output, export.report)
    as_rendered = options.eval_mode == "render"
    evaluated = partial(evaluation, modifiers=options.apply_modifiers, as_rendered=as_rendered)
    with evaluated():
        if options.animation:
            frames = frame_range(options.start_frame, options.end_frame)
            export.report.stats["frames"] = len(frames)
            with kept_frame(as_rendered=as_rendered) as go_to:
                for done, frame in enumerate(frames):
                    go_to(frame)
                    with evaluated():  # again, for the settings that are animated
                        steps = _write_frame(export, options, writer, frame)
                        yield from scale_progress(
                            steps, done / len(frames), (done + 1) / len(frames)
                        )
        else:
            yield from _write_frame(export, options, writer, None)
    writer.finish()


def _write_frame(
    export: Export, options: ObjOptions, writer: ObjExport, frame: int | None
) -> Steps[None]:
    # The optimisers must know what is opaque and what repeats, even if no MTL is written.
    needs_materials = options.materials or options.remove_hidden_faces or options.merge_faces
    request = CaptureRequest(
        normals=options.normals,
        uvs=options.uvs,
        colors=options.colors,
        triangles=options.triangulate or options.textures == "atlas",  # which may cut n-gons
        loose_edges=True,
        loose_vertices=True,
        smoothing="switch",
        every_frame=frame is not None,
        materials=support(options) if needs_materials else None,
    )
    if options.smooth_groups:
        request = replace(
            request, smoothing="bitflags" if options.smooth_group_bitflags else "groups"
        )
    captured = capture(export.objects, request, export.report)
    scene, images = yield from export.bake(captured, request, options)
    world = find_world(export.objects)
    if not options.apply_transform:
        scene = replace(scene, nodes=tuple(node._replace(matrix=np.eye(4)) for node in scene.nodes))
        # An imported mesh lies on its side in its own space, which gets a warning.
        world = world and replace(world, placements=(np.eye(4),))
    yield from scale_progress(writer.write(scene, images, world, frame), CAPTURE_SHARE, 1.0)
