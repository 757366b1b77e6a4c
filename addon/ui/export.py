"""The export operator of a format, and the file handler that makes it a collection exporter."""

from typing import Any

import bpy
from bpy.types import Context, Event
from bpy_extras.io_utils import ExportHelper

from ..feature import Exporter
from . import properties
from .writing import WritingOperator, declare


def export_classes(exporter: Exporter) -> tuple[Any, Any]:
    class Export(WritingOperator, bpy.types.Operator, ExportHelper):  # type: ignore[misc]
        bl_idname = exporter.operator
        bl_label = f"Export {exporter.suffix}"  # the dialog's button has room for no more
        bl_description = exporter.description
        bl_options = {"PRESET", "UNDO"}  # noqa: RUF012  (or the next undo would drop the settings)

        filename_ext = exporter.suffix

        def invoke(self: Any, context: Context, event: Event) -> Any:
            self.recall(context)
            return ExportHelper.invoke(self, context, event)

        def draw(self, context: Context) -> None:
            # A collection exporter's panel is in the Properties editor, and has no selection.
            in_dialog = context.space_data.type == "FILE_BROWSER"
            hidden = () if in_dialog else ("selected_only",)
            properties.draw(self.layout, exporter.options, self.properties, hidden=hidden)

    class Handler(bpy.types.FileHandler):
        bl_idname = f"MESHPORT_FH_{exporter.command}"
        bl_label = exporter.label
        bl_export_operator = Export.bl_idname
        bl_file_extensions = exporter.suffix

    Export.exporter = exporter
    Export.__name__ = f"MESHPORT_OT_{exporter.function}"
    Export.__annotations__ = {
        "filepath": properties.path_property("The file to write"),
        "filter_glob": properties.filter_property([exporter.suffix]),
        **declare(exporter),
    }
    return Export, Handler
