"""Export Again, and its panel."""

from pathlib import PureWindowsPath
from typing import Any

import bpy

from ..core.report import Report, Steps
from ..features import EXPORTERS
from . import saved_settings
from .messages import digest
from .running import JobOperator
from .sidebar import SidebarPanel
from .writing import announce, remember, repeat

_EXPORTERS = {exporter.operator: exporter for exporter in EXPORTERS}


def _last_run(context: Any) -> saved_settings.Run | None:
    run = saved_settings.latest(context.scene)
    return run if run and run.operator in _EXPORTERS else None


class MESHPORT_OT_export_again(JobOperator, bpy.types.Operator):
    bl_idname = "meshport.export_again"
    bl_label = "Export Again"
    bl_description = "Repeat this scene's last Meshport export or bake, replacing its files"
    bl_options = {"UNDO"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Any) -> bool:
        if _last_run(context) is None:
            cls.poll_message_set("Export or bake this scene with Meshport first")
            return False
        return True

    @classmethod
    def description(cls, context: Any, _: Any) -> str:
        run = _last_run(context)
        return f"{cls.bl_description}: {bpy.path.abspath(run.path)}" if run else cls.bl_description

    def invoke(self, context: Any, _: Any) -> Any:
        return self.execute(context)

    def steps(self: Any, context: Any) -> Steps[Report]:
        self._run = _last_run(context)
        return repeat(_EXPORTERS[self._run.operator], self._run, context)

    def finish(self: Any, context: Any, report: Report) -> None:
        is_news = digest(report).splitlines() != self._run.warnings
        announce(self, _EXPORTERS[self._run.operator], report, pop_up=is_news)
        remember(context, self._run, report)


class MESHPORT_MT_export(bpy.types.Menu):
    bl_label = "Export"
    bl_description = "Choose a format to export"

    def draw(self, _: Any) -> None:
        layout: Any = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        for exporter in EXPORTERS:
            if exporter.suffix:
                layout.operator(exporter.operator, text=exporter.label)


class MESHPORT_PT_export(SidebarPanel, bpy.types.Panel):
    bl_label = "Export"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.menu("MESHPORT_MT_export", text="Export As", icon="EXPORT")
        layout.operator("meshport.export_again", icon="FILE_REFRESH")
        if run := _last_run(context):
            # This kind of path splits at either slash, whichever system stored it.
            name = PureWindowsPath(run.path.removeprefix("//")).name
            text = f"{_EXPORTERS[run.operator].label.partition(' (')[0]}: {name or run.path}"
            layout.label(text=text, translate=False)
            if run.warnings:
                button = layout.operator("meshport.show_warnings", icon="ERROR")
                button.text = "\n".join(run.warnings)


CLASSES = MESHPORT_OT_export_again, MESHPORT_MT_export, MESHPORT_PT_export
