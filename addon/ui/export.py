"""The export operator of a format, and the file handler that makes it a collection exporter."""

import os
from typing import Any

import bpy
from bpy.types import Context, Event
from bpy_extras.io_utils import ExportHelper

from ..feature import Exporter
from . import properties
from .writing import WritingOperator, declare


def export_classes(exporter: Exporter) -> tuple[Any, Any]:
    class Export(WritingOperator, bpy.types.Operator, ExportHelper):
        bl_idname = exporter.operator
        bl_label = f"Export {exporter.suffix}"  # the dialog's button has room for no more
        bl_description = exporter.description
        bl_options = {"PRESET", "UNDO"}  # noqa: RUF012  (or the next undo would drop the settings)

        filename_ext = exporter.suffix

        def invoke(self: Any, context: Context, event: Event) -> Any:
            self.recall(context)
            if exporter.forms:
                self.form = self.filename_ext = exporter.suffix_for(self.filepath)
            return ExportHelper.invoke(self, context, event)

        def check(self: Any, context: Context) -> Any:
            has_changed = bool(exporter.forms) and _match_form(self, exporter)
            return ExportHelper.check(self, context) or has_changed

        def draw(self, context: Context) -> None:
            # A collection exporter's panel is in the Properties editor, and has no selection.
            in_dialog = context.space_data.type == "FILE_BROWSER"
            hidden: tuple[str, ...] = () if in_dialog else ("selected_only",)
            if in_dialog and exporter.forms:
                layout: Any = self.layout
                layout.row().prop(self.properties, "form", expand=True)
            if exporter.forms:
                given: Any = self.properties
                suffix = given.form if in_dialog else exporter.suffix_for(given.filepath)
                hidden += exporter.forms[suffix].unused_options
            properties.draw(self.layout, exporter.options, self.properties, hidden=hidden)

    class Handler(bpy.types.FileHandler):
        bl_idname = f"MESHPORT_FH_{exporter.command}"
        bl_label = exporter.label
        bl_export_operator = Export.bl_idname
        bl_file_extensions = ";".join(exporter.suffixes)

    Export.exporter = exporter
    Export.__name__ = f"MESHPORT_OT_{exporter.function}"
    Export.__annotations__ = {
        "filepath": properties.path_property("The file to write"),
        "filter_glob": properties.filter_property(exporter.suffixes),
        **declare(exporter),
    }
    if exporter.forms:
        Export.bl_label = "Export"
        Export.__annotations__["form"] = bpy.props.EnumProperty(
            name="Form",
            description="Which kind of file the dialog names",
            items=[(key, form.label, form.description) for key, form in exporter.forms.items()],
            options={"SKIP_SAVE"},
        )
    return Export, Handler


def _match_form(dialog: Any, exporter: Exporter) -> bool:
    """Makes the chosen form and the file's suffix agree, by following the one that was changed.

    Returns whether the dialog must be drawn again.
    """
    before = dialog.filename_ext
    stem, typed = os.path.splitext(dialog.filepath)  # noqa: PTH122  (a Path would drop a leading //)
    if typed.lower() in exporter.forms:
        if dialog.form == before:
            dialog.form = typed.lower()
        else:
            dialog.filepath = stem + dialog.form
    dialog.filename_ext = dialog.form
    return bool(dialog.form != before)
