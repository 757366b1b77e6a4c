"""Tells the many kinds of file in a pack or a mod apart."""

from pathlib import Path
from typing import Literal

from .....core.report import Error, quoted
from ...options import ITEM_SUFFIXES
from ..document import JsonValue

Kind = Literal["model", "definition", "blockstate", "geometry", "project"]

_A_MODEL = "name a file in the folder models, items or blockstates, or an id"
_AS_PACK = "a resource pack or a mod", "give it as a pack, and name an item in it by its id"
_BY_SUFFIX = {
    ".zip": _AS_PACK,
    ".jar": _AS_PACK,
    ".mcmeta": ("the description of a pack or a texture", "name the PNG, or a model"),
    ".mcpack": ("a Bedrock pack", "unpack it, and name a .geo.json file in it"),
    ".mcaddon": ("a Bedrock add-on", "unpack it, and name a .geo.json file in it"),
    ".jem": ("an OptiFine entity model", "open it in Blockbench, and save it as a project"),
}
_OF_MOB = "name the mob's .geo.json file"
# A file is of the first kind whose keys it all has.
_BY_KEYS = {
    "animations": ("a mob's animation file, which has no shape", _OF_MOB),
    "animation_controllers": ("a Bedrock animation controller", _OF_MOB),
    "render_controllers": ("a Bedrock render controller", _OF_MOB),
    "minecraft:client_entity": ("a Bedrock entity's description", _OF_MOB),
    "minecraft:entity": ("a Bedrock entity's behaviour", _OF_MOB),
    "minecraft:attachable": ("a Bedrock attachable's description", "name its .geo.json file"),
    "header modules": ("a Bedrock pack's manifest", _OF_MOB),
    "layers": ("a definition of worn equipment", "wear it as armour, or name the item's id"),
    "pools": ("a loot table", _A_MODEL),
    "criteria": ("an advancement", _A_MODEL),
    "type result": ("a recipe", _A_MODEL),
    "type ingredients": ("a recipe", _A_MODEL),
    "type ingredient": ("a recipe", _A_MODEL),
    "values": ("a tag", _A_MODEL),
    "sources": ("a texture atlas", _A_MODEL),
    "providers": ("a font", _A_MODEL),
    "pack": ("a pack's description", "give its folder as a pack"),
    "animation": ("a texture's animation", "name the PNG"),
    "schemaVersion id": ("a mod's description", "give the mod as a pack"),
    "asset meshes": ("a glTF scene", "import it with Blender, and hold the object"),
    "downloads libraries": ("a game version's description", "give the .jar beside it as a pack"),
}


def kind_of(root: JsonValue) -> Kind:
    """Returns how to read a JSON file. Refuses one that has no shape, and says what it is."""
    keys = {key.lower() for key in root.raw}
    meta = root.get("meta").raw
    if isinstance(meta, dict) and meta.keys() & {"model_format", "format_version", "format"}:
        return "project"
    if "minecraft:geometry" in keys or any(key.startswith("geometry.") for key in keys):
        return "geometry"
    if keys & {"elements", "parent", "loader"}:
        return "model"
    if isinstance(root.get("model").raw, dict):
        return "definition"
    if keys & {"variants", "multipart"}:
        return "blockstate"
    if other := _other_kind(root, keys):
        raise _refusal(root.file, *other)
    return "model"


def _other_kind(root: JsonValue, keys: set[str]) -> tuple[str, str] | None:
    for needed, kind in _BY_KEYS.items():
        if keys.issuperset(needed.lower().split()):
            return kind
    values = root.raw.values()
    if isinstance(root.get("textures").raw, list):
        return "a particle's list of textures", _A_MODEL
    if not keys or keys & {"textures", "display"}:
        return None
    if all(isinstance(value, str) for value in values) and any("." in key for key in keys):
        return "a language file", _A_MODEL
    if all(isinstance(value, dict) and "sounds" in value for value in values):
        return "a list of sounds", _A_MODEL
    if keys & {"head", "body", "right_arm", "left_arm", "right_leg", "left_leg"}:
        return "a pose", "give it as the player's pose"
    return "JSON, but no model: it has neither elements nor a parent", _A_MODEL


def unknown_file(path: Path) -> Error:
    """Returns the error for a path that does not end as an item's does."""
    if path.is_dir():
        return _refusal(path, "a folder", "name a file, or give it as a pack and name an id")
    cure = f"name a file that ends in {', '.join(ITEM_SUFFIXES)}"
    return _refusal(path, *_BY_SUFFIX.get(path.suffix.lower(), ("not an item", cure)))


def _refusal(path: Path, kind: str, cure: str) -> Error:
    return Error("UNKNOWN_FORMAT", f"{quoted(path)} is {kind}; {cure}")
