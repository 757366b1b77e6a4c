"""What the operators that write files share: they run as jobs, and the scene remembers them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import bpy

from ..blender.context.paths import absolute
from ..core.options import specs
from ..core.report import Error, Report, Steps, describe_clips, listed
from . import properties, saved_settings
from .messages import counted, digest, report_warnings
from .running import JobOperator
from .saved_settings import Run


@dataclass(frozen=True)
class Writer:
    operator: str
    label: str  # in the Export Again panel
    options: type
    steps: Callable[[str, Any, dict[str, Any]], Steps[Report]]  # of a path, objects and options
    path_property: str = "filepath"

    def declare(self) -> dict[str, Any]:
        remember = bpy.props.BoolProperty(
            name="Remember",
            description="Keep these settings in the scene, for the dialog and for Export Again",
            options={"HIDDEN", "SKIP_PRESET", "SKIP_SAVE"},
        )
        return properties.declare(self.options) | {"remember": remember}

    def repeat(self, run: Run, context: Any) -> Steps[Report]:
        """With the objects that were selected then, whatever is selected now."""
        names = {spec.name for spec in specs(self.options)}
        values = {name: value for name, value in run.options.items() if name in names}
        objects = None
        if values.pop("selected_only", False):
            present = {obj.name_full: obj for obj in context.view_layer.objects}
            if gone := [name for name in run.selection if name not in present]:
                raise Error(
                    "NOT_FOUND",
                    f"The last export held {listed(gone)}, now renamed or gone; "
                    "select the objects and export them anew",
                )
            objects = [present[name] for name in run.selection]
        return (yield from self.steps(run.path, objects, values))


class WritingOperator(JobOperator):
    # Not ClassVar[Writer]: typing's cache would keep bpy alive, which then hangs on exit.
    writer: Writer

    def recall(self: Any, context: Any) -> None:
        """For invoke(), which scripts skip. Arguments that were given stay as they are."""
        given, writer = self.properties, self.writer
        if not given.is_property_set("remember"):
            given.remember = True
        if run := saved_settings.latest(context.scene, writer.operator):
            properties.fill(writer.options, given, run.options)
            if not given.is_property_set(writer.path_property):
                with suppress(Error):  # a scene appended to an unsaved file has no // to go by
                    setattr(given, writer.path_property, str(absolute(run.path)))

    def steps(self: Any, context: Any) -> Steps[Report]:
        writer = self.writer
        path = getattr(self.properties, writer.path_property)
        if not path and writer.path_property == "directory":
            raise Error("BAD_OPTION", "directory is empty; choose a folder")
        values = properties.read(writer.options, self.properties)
        selected = context.view_layer.objects.selected if values["selected_only"] else ()
        self._run = Run(writer.operator, path, values, [obj.name_full for obj in selected])
        report: Report = yield from writer.steps(path, None, values)
        return report

    def finish(self: Any, context: Any, report: Report) -> None:
        announce(self, report)
        if self.properties.remember:
            remember(
                context, replace(self._run, path=saved_settings.portable(self._run.path)), report
            )


def remember(context: Any, run: Run, report: Report) -> None:
    saved_settings.keep(context.scene, replace(run, warnings=digest(report).splitlines()))
    for area in context.screen.areas if context.screen else ():
        area.tag_redraw()


def announce(operator: Any, report: Report, *, pop_up: bool = True) -> None:
    report_warnings(operator, report, pop_up=pop_up)
    if report.warnings:
        operator.report(
            {"WARNING"}, f"{summary(report)}, with {counted(len(report.warnings), 'warning')}"
        )
    else:
        operator.report({"INFO"}, summary(report))


def summary(report: Report) -> str:
    if merged := report.stats.get("merged_object"):
        return f'Baked {counted(report.stats["parts"], "part")} into the object "{merged}"'
    clips = describe_clips(report)
    return f"Exported {report.files[0].name}" + (f" ({clips})" if clips else "")
