"""Panels for what Blender has no word for.

The values are custom properties, so they also count where the add-on is not registered, as on
the command line, and can arrive in a glTF file's extras.
"""

from contextlib import ExitStack
from typing import Any

import bpy

from ...core.options import Choices
from ...ui.properties import attach, menu_items
from .format.bti import TEXTURE_FORMATS
from .options import BILLBOARD_KEY, BILLBOARDS, FORMAT_KEY


def _menu(key: str, choices: Choices, name: str, description: str) -> Any:
    """Its first choice is stored as no property at all."""
    values = list(choices)

    def get(owner: Any) -> int:
        value = str(owner.get(key)).lower()
        return values.index(value) if value in values else 0

    def put(owner: Any, index: int) -> None:
        if index:
            owner[key] = values[index]
        else:
            owner.pop(key, None)

    items = menu_items(choices)
    return bpy.props.EnumProperty(items=items, name=name, description=description, get=get, set=put)


def _draw_menu(layout: Any, owner: Any, name: str) -> None:
    layout.use_property_split = True
    layout.use_property_decorate = False
    layout.prop(owner, name)


class MESHPORT_PT_vmd_object(bpy.types.Panel):
    bl_label = "GameCube VMD"
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "object"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def draw(self, context: Any) -> None:
        _draw_menu(self.layout, context.object, "meshport_billboard")


class MESHPORT_PT_vmd_image(bpy.types.Panel):
    bl_label = "GameCube VMD"
    bl_space_type = "IMAGE_EDITOR"
    bl_region_type = "UI"
    bl_category = "Image"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.space_data.image is not None

    def draw(self, context: Any) -> None:
        _draw_menu(self.layout, context.space_data.image, "meshport_texture_format")


class MESHPORT_PT_vmd_image_node(bpy.types.Panel):
    bl_label = "GameCube VMD"
    bl_space_type = "NODE_EDITOR"
    bl_region_type = "UI"
    bl_category = "Node"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return getattr(getattr(context, "active_node", None), "image", None) is not None

    def draw(self, context: Any) -> None:
        _draw_menu(self.layout, context.active_node.image, "meshport_texture_format")


CLASSES = MESHPORT_PT_vmd_object, MESHPORT_PT_vmd_image, MESHPORT_PT_vmd_image_node


def add_properties(stack: ExitStack) -> None:
    billboard = _menu(
        BILLBOARD_KEY,
        BILLBOARDS,
        "Billboard",
        "Turn the object's front (-Y) to the camera in the game: fully, or about the vertical only",
    )
    texture_format = _menu(
        FORMAT_KEY,
        {
            "default": ("As in the Export", "Use the format chosen in the export dialog"),
            **TEXTURE_FORMATS,
        },
        "Texture Format",
        "How this image is stored in a VMD file",
    )
    attach(stack, bpy.types.Object, "meshport_billboard", billboard)
    attach(stack, bpy.types.Image, "meshport_texture_format", texture_format)
