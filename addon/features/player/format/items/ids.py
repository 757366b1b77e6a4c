"""Finds the file that an item's or a block's id stands for."""

import re
from pathlib import Path

from .....core.report import Error, Report, quoted
from ..document import JsonValue
from ..packs import Packs, full_id, resource, unknown_id

_MODEL_FOLDERS = ("items", "models/item", "blockstates", "models/block")
_ITEM_TEXTURES, _BLOCK_TEXTURES = ("item", "items"), ("block", "blocks")
_LISTED = re.compile(r"assets/([^/]+)/(?:items|models/item|blockstates)/([\w/-]+)\.json")
_PICTURED = re.compile(r"assets/([^/]+)/textures/(?:item|block)s?/([\w-]+)\.png")
_PARTS = re.compile(r"generated|handheld\w*|template_\w+|\w+_(trim|overlay)")
_OF_THE_GAME = ("block/cube", "item/generated")
_SPRITE_PARENTS = {
    r"fishing_rod|.*_on_a_stick": "item/handheld_rod",
    r"(.*_)?(sword|axe|pickaxe|shovel|hoe|rod)|stick|bone": "item/handheld",
    r"(.*_)?bow(_pulling_\d)?": "item/bow",
    r"mace": "item/handheld_mace",
    r".*": "item/generated",
}


def item_ids(packs: Packs) -> list[str]:
    """Lists the items and blocks. Where the packs lack their models, their pictures count."""
    names = packs.names()
    found = {match.groups() for match in map(_LISTED.fullmatch, names) if match}
    modelled = {namespace for namespace, _ in found if namespace != "minecraft"}
    modelled |= {"minecraft"} if _has_game(packs) else set()
    pictured = (match.groups() for match in map(_PICTURED.fullmatch, names) if match)
    found.update(pair for pair in pictured if pair[0] not in modelled)
    return sorted(f"{namespace}:{name}" for namespace, name in found if not _PARTS.fullmatch(name))


def _has_game(packs: Packs) -> bool:
    return all(packs.has(resource(name, "models", ".json")) for name in _OF_THE_GAME)


def find_item(name: str, is_block: bool, packs: Packs, report: Report) -> tuple[str, JsonValue]:
    """Returns an id in full, and its document. A mod's namespace can be left out."""
    name = name.strip().lower().replace(" ", "_")
    if found := _document(full_id(name), is_block, packs, report):
        return full_id(name), found
    known = item_ids(packs)
    owned = [other for other in known if other.partition(":")[2] == name]
    if len(owned) > 1:
        cure = f"name one of {', '.join(map(quoted, owned[:5]))}"
        raise Error("UNKNOWN_ID", f"Several mods have {quoted(name)}; {cure}")
    if owned and (found := _document(owned[0], is_block, packs, report)):
        return owned[0], found
    if is_block and (owned or full_id(name) in known):
        raise Error("UNKNOWN_ID", f"{quoted(name)} has no blockstate; leave out the brackets")
    error = unknown_id(name, known)
    if known and full_id(name).startswith("minecraft:") and not _has_game(packs):
        raise Error(error.code, f"{error}. For the game's own items, add its client .jar")
    raise error


def _document(item: str, is_block: bool, packs: Packs, report: Report) -> JsonValue | None:
    for folder in ("blockstates",) if is_block else (*_MODEL_FOLDERS, "models"):
        if found := packs.document(resource(item, folder, ".json")):
            return found
    return None if is_block else _from_picture(item, packs, report)


def _from_picture(item: str, packs: Packs, report: Report) -> JsonValue | None:
    """Makes up the model of an item that has only a texture, as in a pack without the game."""
    namespace, _, name = item.partition(":")

    def picture(folders: tuple[str, ...], *endings: str) -> str | None:
        places = (f"{namespace}:{one}/{name}{ending}" for ending in endings for one in folders)
        return next((at for at in places if packs.has(resource(at, "textures", ".png"))), None)

    if sprite := picture(_ITEM_TEXTURES, ""):
        parent = next(one for names, one in _SPRITE_PARENTS.items() if re.fullmatch(names, name))
        overlay = picture(_ITEM_TEXTURES, "_overlay")
        textures = {"layer0": sprite} | ({"layer1": overlay} if overlay else {})
    elif not _has_game(packs) and (side := picture(_BLOCK_TEXTURES, "", "_side")):
        top = picture(_BLOCK_TEXTURES, "_top") or side
        parent = "block/leaves" if name.endswith("_leaves") else "block/orientable_with_bottom"
        textures = {"all": side, "side": side, "top": top}
        textures["bottom"] = picture(_BLOCK_TEXTURES, "_bottom") or top
        textures["front"] = picture(_BLOCK_TEXTURES, "_front") or side
        report.warn(
            "GUESSED_MODEL",
            f"The packs have a texture of {quoted(item)} but no model, so it is a cube; "
            "add the game's client .jar as a pack",
        )
    else:
        return None
    return JsonValue({"parent": parent, "textures": textures}, Path(name))
