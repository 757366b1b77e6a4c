"""Numbering the parts for a build-up effect: by clicking them in turn, or by a rule."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty
from bpy.types import Context, Event, Object, ViewLayer
from bpy_extras import view3d_utils

from ....blender.capture.selection import choose_objects
from ....core.report import Report, quoted
from ....ui import properties
from ....ui.properties import menu_items
from ....ui.running import EditOperator
from ..blender.bake import store_order
from ..options import ORDER_KEY, ORDERS, PivotOptions

# Other input is held back, as an undo or a deletion would take objects from under the tool.
_NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "MOUSEROTATE", "NDOF_MOTION", "NUMPAD_")


def stored_number(obj: Object) -> int:
    """Returns the object's selection order, or 0 if it has none."""
    number = obj.get(ORDER_KEY)
    return int(number) if isinstance(number, int | float) and 0 < number < 2**31 else 0


def _store(obj: Object, number: object) -> None:
    if number is None:
        obj.pop(ORDER_KEY, None)
    else:
        obj[ORDER_KEY] = number


def number_property() -> Any:
    return IntProperty(
        name="Number",
        description="When this part appears in a build-up effect, from 1. 0 is no number",
        min=0,
        options=set(),
        get=stored_number,
        set=lambda obj, number: _store(obj, number or None),
    )


class Numbering:
    """Numbers the parts as they are clicked. Until it ends, the numbered parts are selected."""

    def __init__(self, view_layer: ViewLayer, first: int) -> None:
        self._objects = view_layer.objects
        self._selected, self._active = self._objects.selected[:], self._objects.active
        self._first = first
        self._earlier: dict[Any, object] = {}  # by part, in the order of the clicks
        for obj in self._selected:
            obj.select_set(False)

    @property
    def next_number(self) -> int:
        return self._first + len(self._earlier)

    def add(self, part: Object) -> None:
        if part not in self._earlier:
            number = self.next_number
            self._earlier[part] = part.get(ORDER_KEY)
            _store(part, number)
            if self._highlight(part, True):
                self._objects.active = part

    def take_back(self) -> None:
        if self._earlier:
            part, number = self._earlier.popitem()
            _store(part, number)
            self._highlight(part, False)

    def end(self, *, keep: bool) -> None:
        while self._earlier and not keep:
            self.take_back()
        for part in self._earlier:
            self._highlight(part, False)
        for obj in self._selected:
            obj.select_set(True)
        self._objects.active = self._active

    def _highlight(self, part: Object, is_on: bool) -> bool:
        """Selects or deselects a part. Returns False if it is outside the view layer."""
        is_present: bool = self._objects.get(part.name) == part
        if is_present:
            part.select_set(is_on)
        return is_present


def _part_under_mouse(context: Any, event: Event) -> Any:
    """Returns the object under the mouse, or None.

    The tool starts in the sidebar, so it must look for the viewport's region itself.
    """
    regions = [
        region
        for region in context.area.regions
        if 0 <= event.mouse_x - region.x < region.width
        and 0 <= event.mouse_y - region.y < region.height
    ]
    view = next((region for region in regions if region.type == "WINDOW"), None)
    if view is None or any(region.type == "UI" for region in regions):
        return None
    point = event.mouse_x - view.x, event.mouse_y - view.y
    origin = view3d_utils.region_2d_to_origin_3d(view, view.data, point)
    direction = view3d_utils.region_2d_to_vector_3d(view, view.data, point)
    *_, obj, _ = context.scene.ray_cast(context.evaluated_depsgraph_get(), origin, direction)
    return obj and obj.original


class MESHPORT_OT_click_pivot_order(bpy.types.Operator):
    bl_idname = "meshport.click_pivot_order"
    bl_label = "Click in Turn"
    bl_description = "Number the parts by clicking them in the order in which they should appear"
    bl_options = {"UNDO"}  # noqa: RUF012
    __annotations__ = {
        "resume": BoolProperty(
            name="Continue",
            description="Start after the scene's highest number, and not at 1",
            options={"SKIP_SAVE"},
        )
    }

    @classmethod
    def poll(cls, context: Context) -> bool:
        if context.mode != "OBJECT" or not context.area or context.area.type != "VIEW_3D":
            cls.poll_message_set("This needs a 3D viewport in Object Mode")
            return False
        return True

    def invoke(self: Any, context: Context, _: Event) -> Any:
        last = max(map(stored_number, context.scene.objects), default=0) if self.resume else 0
        self._numbering = Numbering(context.view_layer, last + 1)
        context.window_manager.modal_handler_add(self)
        context.window.cursor_modal_set("EYEDROPPER")
        _prompt(context, self._numbering)
        return {"RUNNING_MODAL"}

    def modal(self: Any, context: Context, event: Event) -> Any:
        pressed = event.type if event.value == "PRESS" else None
        if pressed in ("RET", "NUMPAD_ENTER", "ESC", "RIGHTMOUSE"):
            keep = pressed in ("RET", "NUMPAD_ENTER")
            _end(context, self._numbering, keep=keep)
            return {"FINISHED" if keep else "CANCELLED"}
        if event.type.startswith(_NAVIGATION):
            return {"PASS_THROUGH"}
        if pressed == "BACK_SPACE":
            self._numbering.take_back()
        elif pressed == "LEFTMOUSE" and (part := _part_under_mouse(context, event)):
            if part.library:
                self.report(
                    {"WARNING"}, f"{quoted(part.name)} is linked; number it in its own file"
                )
            else:
                self._numbering.add(part)
        if pressed:
            _prompt(context, self._numbering)
        return {"RUNNING_MODAL"}

    def cancel(self: Any, context: Context) -> None:
        _end(context, self._numbering, keep=False)


def _prompt(context: Context, numbering: Numbering) -> None:
    context.area.header_text_set(
        f"Click part {numbering.next_number}  |  "
        "Backspace: take one back  |  Enter: keep  |  Esc: undo all"
    )
    context.area.tag_redraw()


def _end(context: Context, numbering: Numbering, *, keep: bool) -> None:
    numbering.end(keep=keep)
    if context.area:  # gone when its window closes
        context.area.header_text_set(None)
        context.area.tag_redraw()
    if context.window:
        context.window.cursor_modal_restore()


class MESHPORT_OT_store_pivot_order(EditOperator, bpy.types.Operator):
    bl_idname = "meshport.store_pivot_order"
    bl_label = "Generate Order"
    bl_description = "Number the parts by this rule, in place of the numbers that they have"
    __annotations__ = {
        "by": EnumProperty(
            name="By",
            description="The rule that orders the parts",
            items=menu_items(ORDERS),
        ),
        "selected_only": BoolProperty(
            name="Selected Only", description="Number only the selected objects"
        ),
        "collection": properties.declare(PivotOptions)["collection"],
    }

    def change(self: Any, _: Any, report: Report) -> None:
        objects = choose_objects(
            None, selected_only=self.selected_only, collection=self.collection or None
        )
        report.warnings += store_order(objects, self.by).warnings


CLASSES = MESHPORT_OT_click_pivot_order, MESHPORT_OT_store_pivot_order
