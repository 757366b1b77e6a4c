"""The list of textures in the Pivot Painter panel.

It is stored as the option's own text, a line for each texture, and its menus only edit that text.
So a new scene starts with the default textures, and no file depends on the channels' numbers.
"""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty

from ..formats.pivot.channels import (
    ALPHA,
    PRESETS,
    RGB,
    Channel,
    Pairing,
    alphas_for,
    parse_pairing,
)
from ..report import Error

_RGBS = list(RGB.values())
_ALPHAS = [None, *ALPHA.values()]
_PAIRINGS = [Pairing(rgb, alpha) for rgb in _RGBS for alpha in (*alphas_for(rgb), None)]
_ROWS = len(_PAIRINGS)  # any more would be repeats


def _items(offered: Iterable[Channel | None], every: list[Any]) -> list[Any]:
    return [
        (c.code, c.label, f"{c.code}, in {'an EXR' if c.is_half else 'a PNG'} file", every.index(c))
        if c
        else ("NONE", "None", "Alpha is 1", 0)
        for c in offered
    ]


# Blender keeps no reference to the items that a callback gives it.
_ALPHA_ITEMS = {rgb: _items([None, *alphas_for(rgb)], _ALPHAS) for rgb in _RGBS}


def _lines(settings: Any) -> list[str]:
    return [line for line in settings.textures.splitlines() if line.strip()]


def _pairing(settings: Any, row: int) -> Pairing | None:
    """None past the end, and for a line that a script got wrong."""
    try:
        return parse_pairing(_lines(settings)[row])
    except (IndexError, Error):
        return None


def _replace(settings: Any, row: int, *pairings: Pairing) -> None:
    lines = _lines(settings)
    lines[row : row + 1] = map(str, pairings)
    settings.textures = "\n".join(lines)


def _row_menus(row: int) -> dict[str, Any]:
    def shown(settings: Any) -> Pairing:
        return _pairing(settings, row) or _PAIRINGS[0]

    def put_rgb(settings: Any, number: int) -> None:
        rgb, alpha = _RGBS[number], shown(settings).alpha
        if alpha and alpha.is_half != rgb.is_half:
            twins = (other for other in alphas_for(rgb) if other.label == alpha.label)
            alpha = next(twins, None)
        _replace(settings, row, Pairing(rgb, alpha))

    def put_alpha(settings: Any, number: int) -> None:
        _replace(settings, row, Pairing(shown(settings).rgb, _ALPHAS[number]))

    return {
        f"rgb_{row}": EnumProperty(
            name="RGB",
            description="What the texture's color holds",
            items=_items(_RGBS, _RGBS),
            options={"HIDDEN"},
            get=lambda settings: _RGBS.index(shown(settings).rgb),
            set=put_rgb,
        ),
        f"alpha_{row}": EnumProperty(
            name="Alpha",
            description="What the texture's alpha holds",
            items=lambda settings, _: _ALPHA_ITEMS[shown(settings).rgb],
            options={"HIDDEN"},
            get=lambda settings: _ALPHAS.index(shown(settings).alpha),
            set=put_alpha,
        ),
    }


def declare_menus() -> dict[str, Any]:
    return {name: menu for row in range(_ROWS) for name, menu in _row_menus(row).items()}


def draw_textures(layout: Any, settings: Any) -> None:
    lines = _lines(settings)
    presets = layout.row(align=True)
    for name, textures in PRESETS.items():
        is_on = tuple(lines) == textures
        presets.operator(
            "meshport.use_pivot_preset", text=name.title(), depress=is_on
        ).preset = name
    column = layout.box().column()
    for number, line in enumerate(lines[:_ROWS]):
        row = column.row(align=True)
        if _pairing(settings, number):
            row.prop(settings, f"rgb_{number}", text="")
            row.prop(settings, f"alpha_{number}", text="")
        else:
            row.label(text=line, icon="ERROR", translate=False)
        row.operator("meshport.remove_pivot_texture", text="", icon="X").index = number
    column.operator("meshport.add_pivot_texture", icon="ADD")


class MESHPORT_OT_use_pivot_preset(bpy.types.Operator):
    bl_idname = "meshport.use_pivot_preset"
    bl_label = "Use Preset"
    bl_description = "Replace the list with the textures that this effect needs"
    bl_options = {"INTERNAL", "UNDO"}  # noqa: RUF012
    __annotations__ = {
        "preset": EnumProperty(
            name="Preset",
            description="The effect to bake for",
            items=[(name, name.title(), ", ".join(textures)) for name, textures in PRESETS.items()],
        )
    }

    def execute(self: Any, context: Any) -> Any:
        context.scene.meshport_pivot.textures = "\n".join(PRESETS[self.preset])
        return {"FINISHED"}


class MESHPORT_OT_add_pivot_texture(bpy.types.Operator):
    bl_idname = "meshport.add_pivot_texture"
    bl_label = "Add Texture"
    bl_description = "Bake one more texture"
    bl_options = {"INTERNAL", "UNDO"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("The list holds every possible texture")
        return len(_lines(context.scene.meshport_pivot)) < _ROWS

    def execute(self, context: Any) -> Any:
        settings = context.scene.meshport_pivot
        count = len(_lines(settings))
        used = {_pairing(settings, row) for row in range(count)}
        _replace(settings, count, next(pairing for pairing in _PAIRINGS if pairing not in used))
        return {"FINISHED"}


class MESHPORT_OT_remove_pivot_texture(bpy.types.Operator):
    bl_idname = "meshport.remove_pivot_texture"
    bl_label = "Remove Texture"
    bl_description = "Take this texture off the list"
    bl_options = {"INTERNAL", "UNDO"}  # noqa: RUF012
    __annotations__ = {"index": IntProperty(name="Row", description="Which texture, from 0", min=0)}

    def execute(self: Any, context: Any) -> Any:
        _replace(context.scene.meshport_pivot, self.index)
        return {"FINISHED"}


CLASSES = (
    MESHPORT_OT_use_pivot_preset,
    MESHPORT_OT_add_pivot_texture,
    MESHPORT_OT_remove_pivot_texture,
)
