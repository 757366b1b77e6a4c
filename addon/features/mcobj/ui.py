"""The operators that import and reload OBJ files, and the handler of dropped ones."""

from pathlib import Path
from typing import Any

import bpy

from ...core.report import Error, Report, Steps, counted
from ...ui import properties
from ...ui.messages import report_warnings
from ...ui.running import ProgressOperator
from ...ui.sidebar import SidebarPanel
from .api import blender, import_steps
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
        verb = "Reloaded" if stats.get("replaced") else "Imported"
        text = f"{verb} {counted(stats['objects'], 'object')}"
        if doubled := stats.get("coincident_faces"):
            fate = "kept" if self.properties.coincident_faces == "keep" else "dropped"
            text += f", and {fate} {counted(doubled, 'doubled face')}"
        self.report({"INFO"}, text)


class MESHPORT_OT_reload_obj(ProgressOperator, bpy.types.Operator):
    bl_idname = "meshport.reload_obj"
    bl_label = "Reload .obj"
    bl_description = (
        "Read the active object's OBJ file again. The blocks are replaced, and materials, "
        "placement, modifiers and props stay"
    )
    bl_options = {"UNDO"}  # noqa: RUF012
    __annotations__ = {
        "filepath": properties.path_property(
            "The file to read, in place of the imported one", "SKIP_SAVE", "HIDDEN"
        ),
        "choose_file": bpy.props.BoolProperty(
            name="Choose File",
            description="Ask for the file, even if the imported one is still there",
            options={"HIDDEN", "SKIP_SAVE"},
        ),
        "filter_glob": properties.filter_property([".obj"]),
    }

    @classmethod
    def poll(cls, context: Any) -> bool:
        if _active_path(context) is None:
            cls.poll_message_set("Select an object that was imported from an OBJ file")
            return False
        return True

    def invoke(self: Any, context: Any, _: Any) -> Any:
        self.filepath = self.filepath or _active_path(context)
        if self.choose_file or not Path(bpy.path.abspath(self.filepath)).is_file():
            context.window_manager.fileselect_add(self)
            return {"RUNNING_MODAL"}
        return self.execute(context)

    def steps(self: Any, context: Any) -> Steps[Report]:
        path = self.filepath or _active_path(context)
        if not path:
            raise Error(
                "BAD_OPTION", "filepath is empty, and this import recorded none; choose a file"
            )
        return import_steps([path], {"replace": True}, context.view_layer.objects.active)

    def finish(self, _: Any, report: Report) -> None:
        report_warnings(self, report)
        self.report({"INFO"}, f"Reloaded {counted(report.stats['objects'], 'object')}")


class MESHPORT_PT_obj(SidebarPanel, bpy.types.Panel):
    bl_label = "Imported OBJ"
    bl_options = set()  # noqa: RUF012

    @classmethod
    def poll(cls, context: Any) -> bool:
        return _active_path(context) is not None

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        if path := _active_path(context):
            layout.label(text=Path(path).name, icon="FILE", translate=False)
        row = layout.row(align=True)
        row.operator(MESHPORT_OT_reload_obj.bl_idname, text="Reload", icon="FILE_REFRESH")
        row.operator(MESHPORT_OT_reload_obj.bl_idname, text="From File...").choose_file = True


def _active_path(context: Any) -> str | None:
    """Returns the active object's file: empty if it is not known, and None if it has none."""
    obj = context.view_layer.objects.active
    members = obj.children if obj and obj.type == "EMPTY" and "exporter" in obj else [obj]
    sources = (blender.read_source(member) for member in members if member)
    return next((source.path for source in sources if source), None)


class MESHPORT_FH_import_obj(bpy.types.FileHandler):
    bl_label = "Minecraft OBJ"
    bl_import_operator = MESHPORT_OT_import_obj.bl_idname
    bl_file_extensions = ".obj"

    @classmethod
    def poll_drop(cls, context: Any) -> bool:
        return context.area is not None and context.area.type in ("VIEW_3D", "OUTLINER")


CLASSES = MESHPORT_OT_import_obj, MESHPORT_OT_reload_obj, MESHPORT_PT_obj, MESHPORT_FH_import_obj
IMPORT_MENU = {MESHPORT_OT_import_obj.bl_idname: "Minecraft OBJ (.obj)"}
