"""Rigging foliage: the operators, and the panels that show and correct a rig."""

from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Object, OperatorProperties

from ....core.options import specs
from ....core.report import Error, Report, counted, quoted
from ....ui import properties
from ....ui.properties import menu_items
from ....ui.running import EditOperator
from ....ui.sidebar import SidebarPanel
from ..api import rig_foliage
from ..blender.rig_review import ancestors, color_parts, other_candidate, reparent
from ..blender.rigged_plant import CANDIDATES, rigged_parts, temporarily_visible
from ..blender.rigging import recompute_pivots
from ..options import FoliageOptions

_COLORINGS = {
    "level": ("Level", "Roots red, then yellow, blue, green, purple and cyan"),
    "parent": ("Parent", "Parts with the same parent share a color"),
    "none": ("Off", "Put back the parts' colors and the viewport's shading"),
}
_ACTIONS = {
    "show": ("Show", "Select the part, and the other part that it may grow from"),
    "swap": ("Swap", "Hang the part on the other candidate, and recompute its pivot"),
    "keep": ("Keep", "Keep the part's parent, and take it off this list"),
}
_MAX_ROWS = 12  # of close calls; settling one makes room for the next


def _chosen_meshes(context: Context) -> list[Object]:
    """Returns the selected meshes, the active one first. With none selected, the active mesh."""
    objects = context.view_layer.objects
    active = getattr(context, "active_object", objects.active)
    selected = [obj for obj in objects.selected if obj.type == "MESH"]
    if active is None or active.type != "MESH":
        return selected
    return (
        sorted(selected, key=lambda obj: obj != active)
        if active in selected
        else selected or [active]
    )


def _select(context: Context, part: Object, *others: Object) -> None:
    objects = context.view_layer.objects
    for obj in objects.selected[:]:
        obj.select_set(False)
    for obj in (part, *others):
        if obj.visible_get():
            obj.select_set(True)
    objects.active = part


class _MeshEdit(EditOperator):
    @classmethod
    def poll(cls: Any, context: Context) -> bool:
        cls.poll_message_set("Select a mesh first")
        return bool(_chosen_meshes(context))


class MESHPORT_OT_rig_foliage(_MeshEdit, bpy.types.Operator):
    bl_idname = "meshport.rig_foliage"
    bl_label = "Rig Foliage"
    bl_description = "Cut the selected plant into parts, each with a parent, a pivot and an axis"
    __annotations__ = properties.declare(FoliageOptions)

    def change(self: Any, context: Context, report: Report) -> None:
        values = properties.read(FoliageOptions, self.properties)
        _select(context, rig_foliage(_chosen_meshes(context), report=report, **values)[0])
        stats = report.stats
        self.report(
            {"INFO"},
            f"Rigged {counted(stats['parts'], 'part')} in {counted(stats['levels'], 'level')}, "
            f"with {counted(stats['close_calls'], 'close call')}",
        )


class MESHPORT_OT_recompute_pivots(_MeshEdit, bpy.types.Operator):
    bl_idname = "meshport.recompute_pivots"
    bl_label = "Recompute Pivots"
    bl_description = "Fit each selected part's pivot and axis to the parent that it has now"

    def change(self, context: Context, _: Report) -> None:
        recompute_pivots(_chosen_meshes(context))


class MESHPORT_OT_color_parts(EditOperator, bpy.types.Operator):
    bl_idname = "meshport.color_parts"
    bl_label = "Color Parts"
    bl_description = "Show the rigged parts' hierarchy in the viewport"
    __annotations__ = {
        "by": EnumProperty(
            name="By", description="What the colors show", items=menu_items(_COLORINGS)
        )
    }

    def change(self: Any, _context: Context, _: Report) -> None:
        if self.by != "none" and not rigged_parts():
            raise Error("NOT_FOUND", "The scene has no rigged parts; use Rig Foliage first")
        color_parts(self.by)


class MESHPORT_OT_close_call(EditOperator, bpy.types.Operator):
    bl_idname = "meshport.close_call"
    bl_label = "Close Call"
    bl_description = "Look at a part that has two likely parents, or choose between them"
    __annotations__ = {
        "part": StringProperty(name="Part", description="The name of the part"),
        "action": EnumProperty(name="Action", description="What to do", items=menu_items(_ACTIONS)),
    }

    @classmethod
    def description(cls, _: Any, given: OperatorProperties) -> str:
        _label, tooltip = _ACTIONS[given.action]
        return tooltip

    @classmethod
    def poll(cls: Any, context: Context) -> bool:
        cls.poll_message_set("Switch to Object Mode first")
        return bool(context.mode == "OBJECT")

    def change(self: Any, context: Any, _: Report) -> None:
        part = context.view_layer.objects.get(self.part)
        other = part and other_candidate(part)
        if not other:
            raise Error("NOT_FOUND", f"{quoted(self.part)} is no close call; choose a listed part")
        if self.action == "show":
            _select(context, part, other)
        elif self.action == "keep":
            del part[CANDIDATES]
        elif part in ancestors(other):
            raise Error(
                "CYCLE", f"{quoted(other.name)} hangs on {quoted(part.name)}; reparent it first"
            )
        else:
            with temporarily_visible([part, other]):
                reparent(part, other)
                recompute_pivots([part])
            _select(context, part)


class MESHPORT_PT_foliage(SidebarPanel, bpy.types.Panel):
    bl_label = "Foliage"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        settings = context.scene.meshport_pivot
        options = layout.column()
        options.use_property_split, options.use_property_decorate = True, False
        row = layout.row()
        row.scale_y = 1.5
        button = row.operator("meshport.rig_foliage", icon="OUTLINER")
        for spec in specs(FoliageOptions):
            options.prop(settings, spec.name)
        properties.copy(FoliageOptions, settings, button)
        layout.label(text="Color By")
        row = layout.row(align=True)
        for key, (label, _) in _COLORINGS.items():
            row.operator("meshport.color_parts", text=label).by = key
        layout.operator("meshport.recompute_pivots", icon="OBJECT_ORIGIN")


class MESHPORT_PT_close_calls(SidebarPanel, bpy.types.Panel):
    bl_label = "Close Calls"
    bl_parent_id = "MESHPORT_PT_foliage"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        objects = context.view_layer.objects
        calls = [(obj, other) for obj in objects[:] if (other := other_candidate(obj))]
        layout.label(text=counted(len(calls), "close call"))
        for part, other in calls[:_MAX_ROWS]:
            column = layout.column(align=True)
            row = column.row(align=True)
            is_active = part == objects.active
            for action, looks in (
                ("show", {"text": part.name, "translate": False, "depress": is_active}),
                ("swap", {"text": "", "icon": "ARROW_LEFTRIGHT"}),
                ("keep", {"text": "", "icon": "CHECKMARK"}),
            ):
                button = row.operator("meshport.close_call", **looks)
                button.part, button.action = part.name, action
            if is_active:
                parent = part.parent.name if part.parent else "nothing"
                column.label(text=f"Hangs on {parent}", translate=False)
                column.label(text=f"Or on {other.name}", translate=False)
        if len(calls) > _MAX_ROWS:
            layout.label(text="Keep these to see the rest", icon="INFO")


CLASSES = (
    MESHPORT_OT_rig_foliage,
    MESHPORT_OT_recompute_pivots,
    MESHPORT_OT_color_parts,
    MESHPORT_OT_close_call,
    MESHPORT_PT_foliage,
    MESHPORT_PT_close_calls,
)
