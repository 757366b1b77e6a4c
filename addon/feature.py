"""What the front ends need to know of a format that is exported from a scene."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from .core.options import make_options, specs
from .core.output import Output, with_output
from .core.report import Report, Steps

if TYPE_CHECKING:
    from bpy.types import Object

    from .snapshot import ImageSource, Scene
    from .snapshot.request import Needs

AnyPath: TypeAlias = str | os.PathLike[str]

CAPTURE_SHARE = 0.2  # of the progress bar


def absolute_path(path: AnyPath) -> Path:
    """For what works without Blender, too. Inside it, // is the folder of the open file."""
    if os.fspath(path).startswith("//") and "bpy" in sys.modules:
        from .blender.context.paths import absolute

        return absolute(path)
    return Path(path).absolute()


@dataclass(frozen=True)
class Job:
    """One export under way."""

    path: Path
    objects: "set[Object] | None"  # None for the whole scene
    output: Output
    report: Report
    model: Path | None  # the file that the scene came from
    # What changes the scene. It runs last, once the files are in place.
    after_commit: list[Callable[[], None]] = field(default_factory=list)

    def capture(self, needs: "Needs", options: Any) -> "tuple[Scene, ImageSource]":
        """One snapshot, by the options apply_modifiers and eval_mode. Skins are at rest."""
        from .blender.capture.scene import capture
        from .blender.context.temporary_settings import evaluation

        with evaluation(
            modifiers=options.apply_modifiers,
            as_rendered=options.eval_mode == "render",
            at_rest=needs.skeletons,
        ) as skinned:
            return capture(self.objects, needs, self.report, skinned)


@dataclass(frozen=True, kw_only=True)
class Exporter:
    command: str
    function: str  # in the Python API, and the operator's name
    label: str
    description: str
    suffix: str  # empty for a format whose path is a folder
    options: type
    write: Callable[[Job, Any], Steps[None]]

    def steps(
        self,
        path: AnyPath,
        objects: "Iterable[Object] | None",
        values: Mapping[str, object],
        inputs: Iterable[Path] = (),
    ) -> Steps[Report]:
        """The export. `inputs` are imported files, which are kept safe as the scene's own are."""
        options: Any = make_options(self.options, values)

        from .blender.capture.selection import choose_objects
        from .blender.context import paths
        from .blender.context.modes import object_mode
        from .blender.context.readable_names import readable_names
        from .blender.context.temporary_settings import collector_paused, windowed

        files = {spec.name for spec in specs(self.options) if spec.type is Path}
        found = {name: paths.absolute(p) for name in files if (p := getattr(options, name))}
        options = replace(options, **found)
        target = paths.output_file(path, self.suffix) if self.suffix else paths.output_folder(path)
        sources = [*inputs, *paths.open_files()]

        def attempt(output: Output) -> Steps[Job]:
            job = Job(target, chosen, output, Report(), next(iter(sources), None))
            yield from self.write(job, options)
            return job

        with readable_names(), windowed():
            chosen = choose_objects(
                objects, selected_only=options.selected_only, collection=options.collection
            )
            with collector_paused(), object_mode():
                job = yield from with_output(attempt, sources, paths.image_files())
                for change_scene in job.after_commit:
                    change_scene()
        job.report.files = job.output.files
        return job.report
