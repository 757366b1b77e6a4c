"""The wind preview's operators, the parts' stiffness, and their panel under Pivot Painter."""

from collections.abc import Iterable
from contextlib import ExitStack
from typing import Any

import bpy
from bpy.types import Context, Object

from ....core.options import specs
from ....core.report import Error, Report
from ....ui import properties
from ....ui.running import EditOperator
from ....ui.sidebar import SidebarPanel
from ..api import preview_wind
from ..blender import wind
from ..blender.merged_mesh import is_merged
from ..blender.wind_nodes import missing_inputs
from ..options import STIFFNESS_KEY
from ..wind_options import KINDS, WindOptions

# The parameters in closed panels. The others are always shown.
_GROUPS = {
    "Sway": ("sway", "frequency", "side_sway", "twist", "phase_spread"),
    "Flutter": ("flutter", "flutter_frequency"),
    "Gusts": ("gust_strength", "gust_size", "gust_speed"),
    "Bend by Level": tuple(f"{kind}_bend" for kind in KINDS),
    "Speed by Level": tuple(f"{kind}_speed" for kind in KINDS),
    "Time": ("time_scale", "time_offset"),
}
_SHORT_LABELS = {
    "flutter_frequency": "Frequency",
    **{f"gust_{word}": word.title() for word in ("strength", "size", "speed")},
    **{f"{kind}_{word}": kind.title() for kind in KINDS for word in ("bend", "speed")},
}


def _stiffness(obj: Object) -> float:
    stored = obj.get(STIFFNESS_KEY)
    return float(stored) if isinstance(stored, int | float) else 0.0


def _set_stiffness(active: Object, value: float) -> None:
    selected = bpy.context.view_layer.objects.selected[:] if active.select_get() else [active]
    for obj in filter(_is_part, selected):
        obj[STIFFNESS_KEY] = value


def _is_part(obj: Any) -> bool:
    return bool(obj) and not obj.library and not is_merged(obj)


def add_properties(stack: ExitStack) -> None:
    stiffness = bpy.props.FloatProperty(
        name="Stiffness",
        description="Of the selected parts, in the next bake: 0 gives as usual, 1 stands still",
        min=0,
        max=1,
        subtype="FACTOR",
        options=set(),
        get=_stiffness,
        set=_set_stiffness,
    )
    properties.attach(stack, bpy.types.Object, "meshport_stiffness", stiffness)


def _why_no_preview() -> str | None:
    """Returns the reason why no preview can be added, or None."""
    try:
        wind.check_bake(wind.chosen_bake())
    except Error as error:
        return str(error)
    return None


def _preview() -> Any:
    try:
        obj = wind.chosen_bake()
    except Error:
        return None
    return None if obj.library or obj.override_library else wind.preview_of(obj)


class MESHPORT_OT_preview_wind(EditOperator, bpy.types.Operator):
    bl_idname = "meshport.preview_wind"
    bl_label = "Preview Wind"
    bl_description = "Add a modifier that bends the merged mesh as the Godot shader does"

    @classmethod
    def poll(cls, _: Context) -> bool:
        if reason := _why_no_preview():
            cls.poll_message_set(reason)
        return not reason

    def change(self, _context: Context, _: Report) -> None:
        preview_wind()
        self.report({"INFO"}, "Play the animation to see the wind; hide the parts if they cover it")


class MESHPORT_OT_remove_wind_preview(bpy.types.Operator):
    bl_idname = "meshport.remove_wind_preview"
    bl_label = "Remove Wind Preview"
    bl_description = "Remove the wind's modifier and its packed textures from the merged mesh"
    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012

    @classmethod
    def poll(cls, _: Context) -> bool:
        if not (modifier := _preview()):
            cls.poll_message_set("Select a merged mesh that has a wind preview")
        return bool(modifier)

    def execute(self, _: Context) -> Any:
        wind.remove_preview(_preview().id_data)
        return {"FINISHED"}


class MESHPORT_PT_wind(SidebarPanel, bpy.types.Panel):
    bl_label = "Wind Preview"
    bl_parent_id = "MESHPORT_PT_pivot"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        if _is_part(active := context.view_layer.objects.active):
            layout.prop(active, "meshport_stiffness", text="Stiffness of Selected")
        layout.use_property_split = True
        if reason := _why_no_preview():
            for line, text in enumerate(reason.split("; ")):
                sentence = text[:1].upper() + text[1:]
                layout.label(text=sentence, icon="BLANK1" if line else "INFO", translate=False)
        if not (modifier := _preview()):
            layout.operator("meshport.preview_wind", icon="FORCE_WIND")
            return
        layout.operator("meshport.remove_wind_preview", text="Remove Preview", icon="X")
        _draw_parameters(layout, modifier)


def _draw_parameters(layout: Any, modifier: Any) -> None:
    """Draws the parameters that the modifier has, which are fewer in an older preview."""
    missing = missing_inputs(modifier.node_group)
    labels = {spec.name: spec.label for spec in specs(WindOptions) if spec.name not in missing}

    def draw(column: Any, names: Iterable[str]) -> None:
        for name in names:
            owner, key = wind.input_of(modifier, name)
            text = _SHORT_LABELS.get(name, labels[name])
            column.prop(owner, f'["{key}"]' if owner == modifier else key, text=text)

    grouped = {name for names in _GROUPS.values() for name in names}
    draw(layout.column(), (name for name in labels if name not in grouped))
    for title, names in _GROUPS.items():
        if present := [name for name in names if name in labels]:
            header, body = layout.panel(f"MESHPORT_wind_{title}", default_closed=True)
            header.label(text=title)
            if body:
                draw(body.column(), present)


CLASSES = MESHPORT_OT_preview_wind, MESHPORT_OT_remove_wind_preview, MESHPORT_PT_wind
