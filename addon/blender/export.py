"""The steps that all exports share: choose objects, stage files, and restore the scene."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from bpy.types import Object

from ..core.options import specs
from ..core.output import Output, with_output
from ..core.report import Progress, Report, Steps, scale_progress
from ..snapshot import ImageSource, Scene
from ..snapshot.morphs import at_zero_weights
from ..snapshot.request import CaptureRequest
from ..snapshot.units import in_metres
from .baking.lighting import bake_lighting
from .baking.steps import bake_materials
from .capture.animation.clips import ClipCapture, keyed_objects_shown
from .capture.animation.influences import has_animation
from .capture.scene import Captured, capture
from .capture.selection import choose_objects
from .context import paths
from .context.modes import object_mode
from .context.readable_names import readable_names
from .context.temporary_settings import collector_paused, evaluation, unit_scale, windowed

CAPTURE_SHARE = 0.5  # of the progress bar, with baking


@dataclass(frozen=True)
class Export:
    """One export under way."""

    path: Path
    objects: set[Object] | None  # None for the whole scene
    output: Output
    report: Report
    model: Path | None  # the file that the scene came from
    # Changes to the scene. They are made last, once the files are in place.
    after_commit: list[Callable[[], None]] = field(default_factory=list)

    def capture(self, needs: CaptureRequest, options: Any) -> Steps[tuple[Scene, ImageSource]]:
        """Takes a snapshot, evaluated as `apply_modifiers` and `eval_mode` in the options say."""
        as_rendered = options.eval_mode == "render"
        switch = "hide_render" if as_rendered else "hide_viewport"
        if needs.clips != "none" and not has_animation():
            needs = replace(needs, clips="none")
        has_clips = needs.clips != "none"
        with evaluation(
            modifiers=options.apply_modifiers, as_rendered=as_rendered, at_rest=needs.skeletons
        ) as skinned:
            reveals = has_clips and (needs.level_clips or needs.look_clips)
            with keyed_objects_shown(switch if reveals else None) as hidden:
                captured = capture(self.objects, needs, self.report, skinned)
                scene, images = yield from self.bake(captured, needs, options)
            if has_clips:
                clips = ClipCapture(
                    scene, images, captured.origins, captured.armatures, needs, self.report
                )
                scene, images = clips.with_clips(skinned, switch, hidden), clips.images
        scene = at_zero_weights(scene) if needs.morphs else scene
        if needs.world or needs.lights:
            steps = bake_lighting(scene, needs, self.report, options.bake)
            scene = yield from scale_progress(steps, CAPTURE_SHARE, CAPTURE_SHARE)
        return in_metres(replace(scene, unit_scale=unit_scale())) if needs.metres else scene, images

    def bake(
        self, captured: Captured, needs: CaptureRequest, options: Any
    ) -> Steps[tuple[Scene, ImageSource]]:
        """Resolves a capture's materials, as `bake` and `bake_size` in the options say."""
        result: tuple[Scene, ImageSource] = captured.scene, captured.images
        if needs.uvs and captured.sources:
            steps = bake_materials(captured, needs, self.report, options.bake, options.bake_size)
            result = yield from scale_progress(steps, CAPTURE_SHARE / 5, CAPTURE_SHARE)
        yield Progress(CAPTURE_SHARE, "Reading the scene")
        return result


def run(
    write: Callable[[Export, Any], Steps[None]],
    path: str | os.PathLike[str],
    suffix: str,
    objects: Iterable[Object] | None,
    options: Any,
    inputs: Iterable[Path],
) -> Steps[Report]:
    """Runs an export through `write`. Without a suffix, `path` is a folder."""
    options_class: type = type(options)
    files = {spec.name for spec in specs(options_class) if spec.type is Path}
    found = {name: paths.absolute(p) for name in files if (p := getattr(options, name))}
    options = replace(options, **found)
    target = paths.output_file(path, suffix) if suffix else paths.output_folder(path)
    sources = [*inputs, *paths.open_files()]

    def attempt(output: Output) -> Steps[Export]:
        export = Export(target, chosen, output, Report(), next(iter(sources), None))
        yield from write(export, options)
        return export

    with readable_names(), windowed():
        chosen = choose_objects(
            objects, selected_only=options.selected_only, collection=options.collection
        )
        with collector_paused(), object_mode():
            export = yield from with_output(attempt, sources, paths.image_files())
            for change_scene in export.after_commit:
                change_scene()
    export.report.files = export.output.files
    return export.report
