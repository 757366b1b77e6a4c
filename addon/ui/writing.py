"""What the operators that write files share: a progress bar, and settings saved in the scene."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Context, Operator

from ..blender.context.paths import absolute
from ..core.options import specs
from ..core.report import Error, Report, Steps, counted, listed
from ..feature import Exporter
from . import properties, saved_settings
from .messages import report_warnings, summarize_warnings
from .running import ProgressOperator
from .saved_settings import SavedExport


def declare(exporter: Exporter) -> dict[str, Any]:
    """Returns the properties of an exporter's operator, without the one for its path."""
    remember = bpy.props.BoolProperty(
        name="Remember",
        description="Keep these settings in the scene, for the dialog and for Export Again",
        options={"HIDDEN", "SKIP_PRESET", "SKIP_SAVE"},
    )
    return properties.declare(exporter.options) | {"remember": remember}


def repeat(exporter: Exporter, saved: SavedExport, context: Context) -> Steps[Report]:
    """Exports again, with the objects that were selected then, whatever is selected now."""
    names = {spec.name for spec in specs(exporter.options)}
    values = {name: value for name, value in saved.options.items() if name in names}
    objects = None
    if values.pop("selected_only", False):
        present = {obj.name_full: obj for obj in context.view_layer.objects}
        if gone := [name for name in saved.selection if name not in present]:
            raise Error(
                "NOT_FOUND",
                f"The last export held {listed(gone)}, now renamed or gone; "
                "select the objects and export them anew",
            )
        objects = [present[name] for name in saved.selection]
    return (yield from exporter.steps(saved.path, objects, values))


class WritingOperator(ProgressOperator):
    # Not ClassVar[Exporter]: typing's cache would keep bpy alive, which then hangs on exit.
    exporter: Exporter

    @property
    def _path_property(self) -> str:
        return "filepath" if self.exporter.suffix else "directory"

    def recall(self: Any, context: Context) -> None:
        """Restores the last export's settings, except for arguments that were given.

        Call it from invoke(), so that scripts are not affected.
        """
        given, exporter = self.properties, self.exporter
        if not given.is_property_set("remember"):
            given.remember = True
        if saved := saved_settings.latest(context.scene, exporter.operator):
            properties.fill(exporter.options, given, saved.options)
            if not given.is_property_set(self._path_property):
                with suppress(Error):  # a scene appended to an unsaved file has no folder for //
                    setattr(given, self._path_property, str(absolute(saved.path)))

    def steps(self: Any, context: Context) -> Steps[Report]:
        exporter = self.exporter
        path = getattr(self.properties, self._path_property)
        if not path and not exporter.suffix:
            raise Error("BAD_OPTION", "directory is empty; choose a folder")
        if exporter.forms and Path(path).name and Path(path).suffix.lower() not in exporter.forms:
            path += self.properties.form if self.properties.form != exporter.suffix else ""
        values = properties.read(exporter.options, self.properties)
        selected = context.view_layer.objects.selected if values["selected_only"] else ()
        self._saved = SavedExport(
            exporter.operator, path, values, [obj.name_full for obj in selected]
        )
        report: Report = yield from exporter.steps(path, None, values)
        return report

    def finish(self: Any, context: Context, report: Report) -> None:
        report_result(self, self.exporter, report)
        if self.properties.remember:
            remember(
                context,
                replace(self._saved, path=saved_settings.portable(self._saved.path)),
                report,
            )


def remember(context: Context, saved: SavedExport, report: Report) -> None:
    saved_settings.keep(
        context.scene, replace(saved, warnings=summarize_warnings(report).splitlines())
    )
    for area in context.screen.areas if context.screen else ():
        area.tag_redraw()


def report_result(
    operator: Operator, exporter: Exporter, report: Report, *, pop_up: bool = True
) -> None:
    report_warnings(operator, report, pop_up=pop_up)
    remark = exporter.remark(report)
    text = f"Exported {report.files[0].name}" + (f" ({remark})" if remark else "")
    if report.warnings:
        operator.report({"WARNING"}, f"{text}, with {counted(len(report.warnings), 'warning')}")
    else:
        operator.report({"INFO"}, text)
