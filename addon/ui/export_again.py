"""Export Again, and its panel."""

from pathlib import PureWindowsPath
from typing import Any

import bpy
from bpy.types import Context, Event

from ..core.report import Report, Steps
from ..features import EXPORTERS
from . import saved_settings
from .messages import summarize_warnings
from .running import ProgressOperator
from .sidebar import SidebarPanel
from .writing import remember, repeat, report_result

_EXPORTERS = {exporter.operator: exporter for exporter in EXPORTERS}


def _last_export(context: Context) -> saved_settings.SavedExport | None:
    saved = saved_settings.latest(context.scene)
    return saved if saved and saved.operator in _EXPORTERS else None


class MESHPORT_OT_export_again(ProgressOperator, bpy.types.Operator):
    bl_idname = "meshport.export_again"
    bl_label = "Export Again"
    bl_description = "Repeat this scene's last Meshport export or bake, replacing its files"
    bl_options = {"UNDO"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Context) -> bool:
        if _last_export(context) is None:
            cls.poll_message_set("Export or bake this scene with Meshport first")
            return False
        return True

    @classmethod
    def description(cls, context: Context, _: Any) -> str:
        saved = _last_export(context)
        return (
            f"{cls.bl_description}: {bpy.path.abspath(saved.path)}" if saved else cls.bl_description
        )

    def invoke(self, context: Context, _: Event) -> Any:
        return self.execute(context)

    def steps(self: Any, context: Context) -> Steps[Report]:
        self._saved = _last_export(context)
        return repeat(_EXPORTERS[self._saved.operator], self._saved, context)

    def finish(self: Any, context: Context, report: Report) -> None:
        has_new_warnings = summarize_warnings(report).splitlines() != self._saved.warnings
        report_result(self, _EXPORTERS[self._saved.operator], report, pop_up=has_new_warnings)
        remember(context, self._saved, report)


class MESHPORT_MT_export(bpy.types.Menu):
    bl_label = "Export"
    bl_description = "Choose a format to export"

    def draw(self, _: Context) -> None:
        layout: Any = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        for exporter in EXPORTERS:
            if exporter.suffix:
                layout.operator(exporter.operator, text=exporter.label)


class MESHPORT_PT_export(SidebarPanel, bpy.types.Panel):
    bl_label = "Export"
    bl_options = set()  # noqa: RUF012

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.menu("MESHPORT_MT_export", text="Export As", icon="EXPORT")
        layout.operator("meshport.export_again", icon="FILE_REFRESH")
        if saved := _last_export(context):
            # This kind of path splits at either slash, whichever system stored it.
            name = PureWindowsPath(saved.path.removeprefix("//")).name
            text = f"{_EXPORTERS[saved.operator].label.partition(' (')[0]}: {name or saved.path}"
            layout.label(text=text, translate=False)
            if saved.warnings:
                button = layout.operator("meshport.show_warnings", icon="ERROR")
                button.text = "\n".join(saved.warnings)


CLASSES = MESHPORT_OT_export_again, MESHPORT_MT_export, MESHPORT_PT_export
