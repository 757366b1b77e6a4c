"""The export operator of a format, and the file handler that makes it a collection exporter."""

from typing import Any

import bpy
from bpy.props import StringProperty
from bpy_extras.io_utils import ExportHelper

from ..api import Exporter
from ..report import Report, Steps
from . import properties
from .running import JobOperator


def export_classes(exporter: Exporter) -> tuple[Any, Any]:
    class Export(JobOperator, bpy.types.Operator, ExportHelper):  # type: ignore[misc]
        bl_idname = f"meshport.{exporter.function}"
        bl_label = f"Export {exporter.label.partition(' (')[0]}"
        bl_description = exporter.description
        bl_options = {"PRESET"}  # noqa: RUF012

        filename_ext = exporter.suffix

        def draw(self, context: Any) -> None:
            # A collection exporter's panel is in the Properties editor, and has no selection.
            in_dialog = context.space_data.type == "FILE_BROWSER"
            hidden = () if in_dialog else ("selected_only",)
            properties.draw(self.layout, exporter.options, self.properties, hidden=hidden)

        def steps(self) -> Steps[Report]:
            values = properties.read(exporter.options, self.properties)
            return exporter.steps(self.properties.filepath, None, values)

    class Handler(bpy.types.FileHandler):
        bl_idname = f"MESHPORT_FH_{exporter.command}"
        bl_label = exporter.label
        bl_export_operator = Export.bl_idname
        bl_file_extensions = exporter.suffix

    Export.__name__ = f"MESHPORT_OT_{exporter.function}"
    Export.__annotations__ = {
        "filepath": properties.path_property("The file to write"),
        "filter_glob": StringProperty(default=f"*{exporter.suffix}", options={"HIDDEN"}),
        **properties.declare(exporter.options),
    }
    return Export, Handler
