"""The operator that imports Minecraft OBJ files, and the handler of dropped ones."""

from pathlib import Path
from typing import Any

import bpy

from ...core.report import Error, Report, Steps, counted
from ...ui import properties
from ...ui.messages import report_warnings
from ...ui.running import ProgressOperator
from .api import import_steps
from .import_options import ObjImportOptions


class MESHPORT_OT_import_obj(ProgressOperator, bpy.types.Operator):
    bl_idname = "meshport.import_obj"
    bl_label = "Import .obj"
    bl_description = "Import Minecraft worlds from OBJ files, with every face and their header"
    bl_options = {"PRESET", "UNDO"}  # noqa: RUF012
    # Paths are never remembered, so that one which is set was dropped or given.
    __annotations__ = {
        "filepath": properties.path_property("The file to read", "SKIP_SAVE", "HIDDEN"),
        "directory": properties.path_property(
            "The folder of the files", "SKIP_SAVE", "HIDDEN", is_folder=True
        ),
        "files": bpy.props.CollectionProperty(
            name="Files",
            description="The names of several files to read, in place of the file path",
            type=bpy.types.OperatorFileListElement,
            options={"HIDDEN", "SKIP_PRESET", "SKIP_SAVE"},
        ),
        "filter_glob": properties.filter_property([".obj"]),
        **properties.declare(ObjImportOptions),
    }

    def invoke(self: Any, context: Any, _: Any) -> Any:
        if not self.paths():
            context.window_manager.fileselect_add(self)
            return {"RUNNING_MODAL"}
        if bpy.app.background:
            return self.execute(context)
        return context.window_manager.invoke_props_dialog(self, confirm_text="Import")

    def draw(self, _: Any) -> None:
        properties.draw(self.layout, ObjImportOptions, self.properties)

    def paths(self: Any) -> list[str]:
        folder = self.directory and bpy.path.abspath(self.directory)
        chosen = [str(Path(folder, file.name)) for file in self.files if file.name]
        return chosen or ([self.filepath] if self.filepath else [])

    def steps(self: Any, _: Any) -> Steps[Report]:
        if not self.paths():
            raise Error("BAD_OPTION", "filepath is empty; choose a file")
        values = properties.read(ObjImportOptions, self.properties)
        return (yield from import_steps(self.paths(), values))

    def finish(self, _: Any, report: Report) -> None:
        report_warnings(self, report)
        stats = report.stats
        text = f"Imported {counted(stats['objects'], 'object')}"
        if doubled := stats.get("coincident_faces"):
            fate = "kept" if self.properties.coincident_faces == "keep" else "dropped"
            text += f", and {fate} {counted(doubled, 'doubled face')}"
        self.report({"INFO"}, text)


class MESHPORT_FH_import_obj(bpy.types.FileHandler):
    bl_label = "Minecraft OBJ"
    bl_import_operator = MESHPORT_OT_import_obj.bl_idname
    bl_file_extensions = ".obj"

    @classmethod
    def poll_drop(cls, context: Any) -> bool:
        return context.area is not None and context.area.type in ("VIEW_3D", "OUTLINER")


CLASSES = MESHPORT_OT_import_obj, MESHPORT_FH_import_obj
IMPORT_MENU = {MESHPORT_OT_import_obj.bl_idname: "Minecraft OBJ (.obj)"}
