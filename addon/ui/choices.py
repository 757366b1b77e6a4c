"""The tooltips of menu items, by the option's name and the choice."""

from collections.abc import Mapping
from typing import Any

_TOOLTIPS = {
    "arms": {
        "auto": "Guess from the skin",
        "classic": "Four pixels wide",
        "slim": "Three pixels wide",
    },
    "axes": {
        "y-up-left": "As is usual with Direct3D",
        "y-up-right": "As is usual with OpenGL and glTF",
        "blender": "Leave the coordinates as they are",
    },
    "billboard": {
        "none": "Keep the object's own rotation",
        "full": "Always face the camera",
        "y": "Turn to the camera about the vertical only",
    },
    "clips": {
        "all": "Every action that fits the rig, used or not",
        "assigned": "The active action and those in the NLA",
        "active": "Only the active action",
        "none": "No animation",
    },
    "close_call": {
        "show": "Select the part, and the other part that it may grow from",
        "swap": "Hang the part on the other candidate, and recompute its pivot",
        "keep": "Keep the part's parent, and take it off this list",
    },
    "coincident_faces": {
        "keep": "Keep every face, such as both sides of a plant",
        "drop": "Keep only the first, so that nothing flickers",
    },
    "coloring": {
        "level": "Roots red, then yellow, blue, green, purple and cyan",
        "parent": "Parts with the same parent share a color",
        "none": "Put back the parts' colors and the viewport's shading",
    },
    "dialect": {
        "documented": "Follow the format's description",
        "engine": "Follow what the DX12 engine's loader really reads",
    },
    "eval_mode": {
        "viewport": "Export what the viewport shows",
        "render": "Export what a render would show",
    },
    "grip": {
        "auto": "As in the game for sprites and Java models, and otherwise by the origin",
        "game": "Place and turn the item as Minecraft does",
        "origin": "Put the item's origin in the hand",
    },
    "order": {
        "stored": "Use the numbers that the parts have been given",
        "height": "From the lowest pivot to the highest",
        "distance": "From the pivot nearest the 3D cursor outwards",
        "level": "Roots first, then their children, and so on",
        "name": "In the order of the objects' names",
    },
    "path_mode": {
        "copy": "Copy the textures along with the export",
        "auto": "Relative for textures within the export's folder, and otherwise absolute",
        "absolute": "Write each texture's full path",
        "relative": "Write paths relative to the export",
        "match": "Relative or absolute, as each image's path is in Blender",
        "strip": "Write only the file names",
    },
    "roots": {
        "ground": "The parts that start at the plant's lowest level",
        "cursor": "The parts at the 3D cursor, as for a hanging plant",
    },
    "split": {
        "object": "An object for each of the file's objects",
        "group": "An object for each of the file's objects and groups",
        "material": "An object for each material, which is usually a kind of block",
        "none": "One object for the whole file",
    },
    "target": {
        "godot": "Godot's axes and metres, with shaders that read the textures",
        "unreal": "Unreal's axes and centimetres",
    },
    "texture_format": {
        "default": "Use the format chosen in the export dialog",
        "auto": "Choose a small format that suits the image",
        "i4": "16 grays, 4 bits a texel",
        "i8": "256 grays, 8 bits a texel",
        "ia4": "16 grays with alpha, 8 bits a texel",
        "ia8": "256 grays with alpha, 16 bits a texel",
        "rgb565": "Color without alpha, 16 bits a texel",
        "rgb5a3": "Color with coarse alpha, 16 bits a texel",
        "rgba8": "Full color and alpha, 32 bits a texel",
        "c4": "A palette of 16 colors, 4 bits a texel",
        "c8": "A palette of 256 colors, 8 bits a texel",
        "c14x2": "A palette of 16,384 colors, 16 bits a texel",
        "cmpr": "Compressed color with cut-out alpha, 4 bits a texel",
    },
    "texture_type": {
        "AUTO": "As the imported world, or else what fits the scene",
        "INDIVIDUAL_TILES": "Each kind of block has its own texture",
        "ATLAS": "All blocks share one large texture",
    },
    "textures": {
        "dds": "Compress for the graphics card",
        "copy": "Keep the original files",
    },
}


def menu_items(name: str, choices: Mapping[str, str]) -> list[Any]:
    tooltips = _TOOLTIPS.get(name, {})
    return [(value, label, tooltips.get(value, "")) for value, label in choices.items()]
