"""Finds armour's textures in packs, and paints its layers, dye and trim into one sheet."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ....core.arrays import U8
from ....core.files import read_bytes
from ....core.names import valid_text
from ....core.report import Error, Report, quoted
from ....images.png import decode_png, encode_png, read_png_size
from ..options import ArmourOptions, dye_color, is_file
from .document import JsonValue
from .model import Picture
from .packs import Packs, full_id, resource, unknown_id

MAX_SHEET_BYTES = 8 << 20
MAX_SHEET_WIDTH = 2048
MAX_LAYERS = 16
MAX_PALETTE_COLORS = 256

_LEATHER = 0xA06540
_WHITE = 0xFFFFFF
_TRIM_KEY = np.array([(grey, grey, grey, 255) for grey in range(0xE0, -1, -0x20)], np.uint8)
_PALETTES = "textures/trims/color_palettes"
# The last word of an id in each slot. The game's own comes first.
_WORDS = {
    "head": ("helmet", "cap", "helm", "hood"),
    "chest": ("chestplate", "tunic", "chest", "robe"),
    "legs": ("leggings", "pants", "legs"),
    "feet": ("boots", "shoes"),
}
_MATERIALS = {"golden": "gold", "turtle": "turtle_scute"}  # where an item's name differs
_MATERIAL_FILE = re.compile(
    r"assets/([^/]+)/(?:(?:models/)?equipment/(.+)\.json|textures/models/armor/(.+)_layer_[12]\.png"
    r"|textures/entity/equipment/humanoid(?:_leggings)?/(.+)(?<!_overlay)\.png)"
)
_PATTERN_FILE = re.compile(
    r"assets/([^/]+)/textures/trims/(?:entity/humanoid|models/armor)/(.+)(?<!_leggings)\.png"
)
_PALETTE_FILE = re.compile(rf"assets/([^/]+)/{_PALETTES}/(?!trim_palette)(.+)(?<!_darker)\.png")


class _Layer(NamedTuple):
    name: str
    png: bytes
    dyeable: bool = False
    undyed: int | None = None  # without one, a dyeable layer shows only when it is dyed


def read_sheets(options: ArmourOptions, packs: Packs, report: Report) -> dict[str, Picture]:
    """Returns each slot's finished sheet. The head is left out if it has an item and no armour."""
    dye = dye_color(options.dye) if options.dye else None
    sheets, takes_dye = {}, False
    for slot, piece in options.pieces.items():
        material, layers = _piece(piece, slot, packs)
        if not layers:
            continue
        takes_dye |= any(layer.dyeable for layer in layers)
        painted = list(_dyed(layers, dye))
        if options.trim and options.trim_material:
            pattern = _pattern(options.trim, slot, packs)
            palette = _palette(options.trim_material, material, packs)
            painted.append(_recolored(pattern, _trim_key(packs), palette))
        name = valid_text(Path(layers[0].name).stem)
        sheets[slot] = Picture(name, encode_png(_flattened(painted)).tobytes())
    if dye is not None and not takes_dye:
        report.warn("NOT_DYEABLE", "None of the pieces takes a dye; leather does")
    return sheets


def _piece(piece: str, slot: str, packs: Packs) -> tuple[str, list[_Layer]]:
    """Returns a piece's material and layers, or no layers for another item on the head."""
    if is_file(piece):
        return "", _file_layers(Path(piece), slot)
    name = piece.strip().lower().replace(" ", "_")
    if full_id(name) == "minecraft:elytra":
        raise Error("BAD_OPTION", "Wings are part of the player; create it with cape and elytra")
    start, _, word = name.rpartition("_")
    for other, words in _WORDS.items():
        if word == words[0] and other != slot:
            raise Error("BAD_OPTION", f"{quoted(piece)} is not for the {slot}; give it as {other}")
    material = start if word in _WORDS[slot] else name
    for candidate in _candidates(material, _MATERIAL_FILE, packs):
        namespace, _, path = candidate.partition(":")
        for spelling in dict.fromkeys((candidate, f"{namespace}:{_MATERIALS.get(path, path)}")):
            if layers := _material_layers(spelling, slot, packs):
                return spelling, layers
    if slot == "head" and word != "helmet":
        return "", []
    raise unknown_id(piece, known_ids(slot, packs), f"armour for the {slot} named")


def known_ids(option: str, packs: Packs) -> list[str]:
    """Lists the ids that the packs offer for a slot, for "trim" or for "trim_material"."""
    if option not in _WORDS:
        return _ids(_PATTERN_FILE if option == "trim" else _PALETTE_FILE, packs)
    items = {f"minecraft:{material}": f"minecraft:{item}" for item, material in _MATERIALS.items()}
    worn = (one for one in _ids(_MATERIAL_FILE, packs) if _has_layers(one, option, packs))
    return [f"{items.get(one, one)}_{_WORDS[option][0]}" for one in worn]


def _ids(files: re.Pattern[str], packs: Packs) -> list[str]:
    """Lists the ids of the files that match. The expression's first group is the namespace."""
    matches = filter(None, map(files.fullmatch, packs.names()))
    return sorted({f"{match[1]}:{match[match.lastindex or 0]}" for match in matches})


def _candidates(name: str, files: re.Pattern[str], packs: Packs) -> Iterator[str]:
    """Yields the full id, and then the same name in other namespaces if it has none."""
    yield full_id(name)
    if ":" not in name:
        yield from (other for other in _ids(files, packs) if other.partition(":")[2] == name)


def _layer_name(slot: str) -> str:
    return "humanoid_leggings" if slot == "legs" else "humanoid"


def _definition(material: str, packs: Packs) -> JsonValue | None:
    names = (resource(material, folder, ".json") for folder in ("equipment", "models/equipment"))
    return next(filter(None, map(packs.document, names)), None)


def _plain_sheet(material: str, slot: str, packs: Packs) -> str | None:
    """Finds the sheet of a material that has no definition."""
    old = "textures/models/armor", f"_layer_{2 if slot == 'legs' else 1}.png"
    names = (
        resource(material, f"textures/entity/equipment/{_layer_name(slot)}", ".png"),
        resource(material, *old),
        resource(material.partition(":")[2], *old),  # where older mods keep theirs
    )
    return next(filter(packs.has, names), None)


def _has_layers(material: str, slot: str, packs: Packs) -> bool:
    if definition := _definition(material, packs):
        return definition.get("layers").get(_layer_name(slot)).given
    return _plain_sheet(material, slot, packs) is not None


def _material_layers(material: str, slot: str, packs: Packs) -> list[_Layer]:
    if definition := _definition(material, packs):
        entries = definition.get("layers").get(_layer_name(slot)).items(MAX_LAYERS)
        return [_defined_layer(entry, slot, packs) for entry in entries]
    name = _plain_sheet(material, slot, packs)
    if name is None:
        return []
    overlay = name.removesuffix(".png") + "_overlay.png"
    is_leather = material == "minecraft:leather" or packs.has(overlay)
    layers = [_Layer(name, packs.read(name) or b"", is_leather, _LEATHER)]
    return layers + ([_Layer(overlay, png)] if (png := packs.read(overlay)) else [])


def _defined_layer(entry: JsonValue, slot: str, packs: Packs) -> _Layer:
    folder = f"textures/entity/equipment/{_layer_name(slot)}"
    name = resource(entry.get("texture").text(), folder, ".png")
    png = packs.read(name)
    if png is None:
        raise Error(
            "NOT_FOUND",
            f"{quoted(entry.file)} needs {quoted(name[:255])}; add the pack that has it",
        )
    dyeable = entry.get("dyeable")
    color = dyeable.get("color_when_undyed")
    if isinstance(color.raw, list):
        undyed = int.from_bytes(bytes(round(min(max(c, 0), 1) * 255) for c in color.vector()))
    elif color.given and type(color.raw) is not int:
        raise color.error("must be a colour")
    else:
        undyed = color.raw
    return _Layer(name, png, dyeable.given, undyed)


def _read_file(path: Path) -> bytes:
    return read_bytes(path, MAX_SHEET_BYTES + 1)  # one more, to notice a larger file


def _file_layers(path: Path, slot: str) -> list[_Layer]:
    """Reads a sheet, and the overlay beside it. Any sheet that is named by its file takes a dye."""
    if slot == "head" and path.suffix.lower() != ".png":
        return []
    png = _read_file(path)
    width, height = read_png_size(png, path)
    if slot == "head" and width != 2 * height:  # a sprite
        return []
    undyed = _LEATHER if re.fullmatch(r"leather(_layer_\d)?", path.stem) else _WHITE
    overlay = path.with_stem(f"{path.stem}_overlay")
    layers = [_Layer(str(path), png, True, undyed)]
    return layers + ([_Layer(str(overlay), _read_file(overlay))] if overlay.is_file() else [])


def _decode_sheet(png: bytes, name: str) -> U8:
    width, height = read_png_size(png, name)
    if width != 2 * height or width > MAX_SHEET_WIDTH:
        raise Error(
            "BAD_SIZE",
            f"{quoted(name)} is no armour sheet: one is twice as wide as high, such as 64 x 32 "
            f"pixels, and at most {MAX_SHEET_WIDTH} wide",
        )
    return _decode(png, name)


def _decode(png: bytes, name: str) -> U8:
    if len(png) > MAX_SHEET_BYTES:
        raise Error(
            "FILE_TOO_LARGE",
            f"{quoted(name)} has more than {MAX_SHEET_BYTES:,} bytes; save it at a smaller size",
        )
    return decode_png(png, name)


def _dyed(layers: Sequence[_Layer], dye: int | None) -> Iterator[U8]:
    for layer in layers:
        color = _WHITE if not layer.dyeable else layer.undyed if dye is None else dye
        if color is not None:
            factors = np.array([*(color & _WHITE).to_bytes(3), 255], np.uint16)
            yield ((_decode_sheet(layer.png, layer.name) * factors + 127) // 255).astype(np.uint8)


def _pattern(trim: str, slot: str, packs: Packs) -> U8:
    if is_file(trim):
        path = Path(trim)
        if slot == "legs":
            folder = path.parent.parent / f"{path.parent.name}_leggings"
            twins = path.with_stem(f"{path.stem}_leggings"), folder / path.name
            path = next(filter(Path.is_file, twins), path)
        return _decode_sheet(_read_file(path), str(path))
    for pattern in _candidates(trim.lower(), _PATTERN_FILE, packs):
        for name in (
            resource(pattern, f"textures/trims/entity/{_layer_name(slot)}", ".png"),
            resource(
                pattern, "textures/trims/models/armor", "_leggings" * (slot == "legs") + ".png"
            ),
        ):
            if png := packs.read(name):
                return _decode_sheet(png, name)
    raise unknown_id(trim, _ids(_PATTERN_FILE, packs), f"trim for the {slot} named")


def _palette(name: str, armour_material: str, packs: Packs) -> U8:
    """Returns a trim material's colours, which are darker on armour of the same material."""
    if is_file(name):
        return _decode_palette(_read_file(Path(name)), name)
    for material in _candidates(name.lower(), _PALETTE_FILE, packs):
        for suffix in ("_darker.png", ".png")[material != armour_material :]:
            if png := packs.read(file := resource(material, _PALETTES, suffix)):
                return _decode_palette(png, file)
    raise unknown_id(name, _ids(_PALETTE_FILE, packs), "trim material")


def _trim_key(packs: Packs) -> U8:
    name = resource("trim_palette", _PALETTES, ".png")
    return _decode_palette(png, name) if (png := packs.read(name)) else _TRIM_KEY


def _decode_palette(png: bytes, name: str) -> U8:
    width, height = read_png_size(png, name)
    if width * height > MAX_PALETTE_COLORS:
        raise Error(
            "BAD_SIZE",
            f"{quoted(name)} is no trim palette: one is a row of colours, such as 8 x 1 pixels, "
            f"and has at most {MAX_PALETTE_COLORS}",
        )
    return _decode(png, name).reshape(-1, 4)


def _recolored(pattern: U8, key: U8, palette: U8) -> U8:
    """Replaces each of the key's colours with the palette's. Other texels stay as they are."""
    result = pattern.copy()
    packed = pattern.view("<u4")[..., 0] & _WHITE
    for old, new in zip(key.view("<u4")[:, 0] & _WHITE, palette, strict=False):
        found = packed == old
        result[found, :3] = new[:3]
        result[found, 3] = pattern[found, 3].astype(np.uint16) * new[3] // 255
    return result


def _flattened(layers: Sequence[U8]) -> U8:
    """Draws the layers over each other, at the size of the largest. Alpha only cuts holes."""
    height = max((len(layer) for layer in layers), default=32)
    sheet = np.zeros((height, 2 * height, 4), np.uint8)
    for layer in layers:
        nearest = (2 * np.arange(2 * height) + 1) * len(layer) // (2 * height)
        scaled = layer[nearest[:height]][:, nearest]
        drawn = scaled[..., 3] > 25  # the game discards texels below an alpha of 0.1
        sheet[drawn] = scaled[drawn] | np.array([0, 0, 0, 255], np.uint8)
    return sheet
