"""Panels for the VMD settings of an object or an image.

The values are custom properties, so they also count where the add-on is not registered, as on
the command line, and can arrive in a glTF file's extras.
"""

from contextlib import ExitStack
from typing import cast

import bpy
from bpy.types import ID, Context, ShaderNodeTexImage, SpaceImageEditor, UILayout

from ...core.options import Choices
from ...ui.properties import attach, menu_items
from .format.bti import TEXTURE_FORMATS
from .options import BILLBOARD_KEY, BILLBOARDS, FORMAT_KEY


def _menu(key: str, choices: Choices, name: str, description: str) -> object:
    """Makes a menu that edits the custom property `key`. The first choice deletes the property."""
    values = list(choices)

    def get(owner: ID) -> int:
        value = str(owner.get(key)).lower()
        return values.index(value) if value in values else 0

    def put(owner: ID, index: int) -> None:
        if index:
            owner[key] = values[index]
        else:
            owner.pop(key, None)

    items = menu_items(choices)
    return bpy.props.EnumProperty(items=items, name=name, description=description, get=get, set=put)


def _draw_menu(layout: UILayout, owner: ID, name: str) -> None:
    layout.use_property_split = True
    layout.use_property_decorate = False
    layout.prop(owner, name)


class MESHPORT_PT_vmd_object(bpy.types.Panel):
    bl_label = "GameCube VMD"
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "object"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def draw(self, context: Context) -> None:
        _draw_menu(self.layout, context.object, "meshport_billboard")


class MESHPORT_PT_vmd_image(bpy.types.Panel):
    bl_label = "GameCube VMD"
    bl_space_type = "IMAGE_EDITOR"
    bl_region_type = "UI"
    bl_category = "Image"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return cast(SpaceImageEditor, context.space_data).image is not None

    def draw(self, context: Context) -> None:
        editor = cast(SpaceImageEditor, context.space_data)
        _draw_menu(self.layout, editor.image, "meshport_texture_format")


class MESHPORT_PT_vmd_image_node(bpy.types.Panel):
    bl_label = "GameCube VMD"
    bl_space_type = "NODE_EDITOR"
    bl_region_type = "UI"
    bl_category = "Node"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return getattr(getattr(context, "active_node", None), "image", None) is not None

    def draw(self, context: Context) -> None:
        node = cast(ShaderNodeTexImage, context.active_node)
        _draw_menu(self.layout, node.image, "meshport_texture_format")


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
