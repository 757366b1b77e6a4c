"""Finds the parents and textures that a Java model names."""

import re
from pathlib import Path

import numpy as np

from .....core.report import Error, Report, quoted
from .....images.png import encode_png
from ..document import JsonValue, read_document
from ..find_inside import find_inside
from ..packs import Packs, full_id, resource
from .parents import built_in_chain
from .textures import (
    MAX_TEXTURES,
    Sheet,
    load_sheet,
    read_mcmeta,
    read_texture,
)

MAX_DEPTH = 32
_MAX_TEXTURE_BYTES = 1 << 30  # of all of an item's textures, as files and decoded
_TRIM = re.compile(r"(.+:trims/items/\w+?_trim)_(\w+)")
_PALETTES = "trims/color_palettes"


class Assets:
    """What one item can use: the packs, and the folder of its file if it was named by a path."""

    def __init__(self, packs: Packs, file: Path, report: Report, *, is_loose: bool) -> None:
        self.packs = packs.around(file) if is_loose else packs
        self.file, self.report = file, report
        self._home = file.parent if is_loose else None
        self._models: dict[str, JsonValue | None] = {}
        self._sheets: dict[tuple[str, int | None], Sheet] = {}
        self._bytes_left = _MAX_TEXTURE_BYTES

    def chain_of(self, reference: JsonValue) -> list[JsonValue]:
        """Reads the model that an item definition or a blockstate names, then its ancestors."""
        location = full_id(reference.text())
        model = self._in_packs(location) or self._in_packs(location.replace(":", ":block/"))
        chain = self.chain(model) if model else built_in_chain(location, self.file)
        if not chain:
            raise self._missing(reference, code="MISSING_MODEL")
        return chain

    def chain(self, model: JsonValue) -> list[JsonValue]:
        """Returns the model, then its ancestors."""
        chain = [model]
        while location := full_id(chain[-1].get("parent").text()):
            parent = chain[-1].get("parent")
            built_in = built_in_chain(location, self.file)
            found = self._in_packs(location)
            if found is None and built_in:
                return chain + built_in
            file = None if found else self._beside(location, ".json")
            # An item that has its block as parent shares its name, and so finds itself beside it.
            if file and file.resolve() != parent.file.resolve():
                found = read_document(file)
            if found is None:
                if not any(one.get("elements").raw for one in chain):
                    raise self._missing(parent, "MISSING_PARENT")
                self.report.warn(
                    "MISSING_PARENT",
                    f"{quoted(parent.file.name)}: its parent was not found, so the grip and "
                    "textures may be incomplete; add the pack that has it",
                )
                break
            if len(chain) > MAX_DEPTH:
                raise parent.error(f"must not lead in a circle, or through over {MAX_DEPTH} models")
            chain.append(found)
        return chain

    def sheet(self, location: str, tint: int | None = None, *, is_optional: bool = False) -> Sheet:
        """Loads a texture, multiplied by a packed RGB colour. A missing one has no pixels."""
        key = location, tint
        if key not in self._sheets:
            if tint is None:
                sheet = self._load(location, is_optional)
            else:
                sheet = _tinted(self.sheet(location, is_optional=is_optional), tint)
            self._sheets[key] = sheet
            self._bytes_left -= 0 if sheet.rgba is None else sheet.rgba.size + len(sheet.png or b"")
            if len(self._sheets) > MAX_TEXTURES or self._bytes_left < 0:
                rule = f"may use at most {MAX_TEXTURES} textures, of 1 GiB in all"
                raise JsonValue(None, self.file).error(rule, "TOO_LARGE")
        return self._sheets[key]

    def has_texture(self, location: str) -> bool:
        name = resource(location, "textures", ".png")
        return self.packs.has(name) or bool(self._beside(location, ".png"))

    def _load(self, location: str, is_optional: bool) -> Sheet:
        name = resource(location, "textures", ".png")
        png, mcmeta = self.packs.read(name), self.packs.metadata(name)
        if png is None and (path := self._beside(location, ".png")):
            png, mcmeta = read_texture(path), read_mcmeta(path)
        if png is None and (trim := _TRIM.fullmatch(location)):
            png = self._trim(*trim.groups())
        if png is None and not location.startswith("#"):
            self.report.warn(
                "MISSING_TEXTURE",
                f"{quoted(self.file.name)}: the texture {quoted(location)} is not in the model's "
                f"folder, its assets tree or a pack, and "
                f"{'is left out' if is_optional else 'has a placeholder'}; "
                f"add {_owner(location)} as a pack",
            )
            return Sheet(re.split("[:/]", location)[-1])
        return load_sheet(location, png, mcmeta, self.file, self.report)

    def _trim(self, pattern: str, material: str) -> bytes | None:
        """Makes a trim's picture, which the game has only as a pattern in greys and a palette."""
        key = f"minecraft:{_PALETTES}/trim_palette"
        if not (self.has_texture(pattern) and self.has_texture(key)):
            return None
        ending = f"/textures/{_PALETTES}/{material}.png"
        owners = [name.split("/")[1] for name in self.packs.names() if name.endswith(ending)]
        if not owners:
            return None
        palette = f"{owners[0]}:{_PALETTES}/{material}"
        rgba, greys, colors = (self.sheet(name).rgba for name in (pattern, key, palette))
        if rgba is None or greys is None or colors is None:
            return None
        result = rgba.copy()
        for grey, color in zip(greys[0, :256, :3], colors[0, :, :3], strict=False):
            result[(rgba[..., :3] == grey).all(-1), :3] = color
        return encode_png(result).tobytes()

    def _in_packs(self, location: str) -> JsonValue | None:
        if location not in self._models:
            self._models[location] = self.packs.document(resource(location, "models", ".json"))
        return self._models[location]

    def _beside(self, location: str, suffix: str) -> Path | None:
        if self._home is None or location.startswith("#"):
            return None
        name = location.partition(":")[2] + suffix
        return find_inside(self._home, [name, name.rpartition("/")[2]])

    def _missing(self, reference: JsonValue, code: str) -> Error:
        location = full_id(reference.text())
        is_id = re.fullmatch(r"[a-z0-9_.-]{1,64}:[a-z0-9_/-]{1,128}", location)
        return Error(
            code,
            f"{quoted(reference.file)}: {reference.place} names "
            f"{quoted(location) if is_id else 'a model'}, which is not built in, in the same "
            f"assets tree or in a pack; add {_owner(location)} as a pack",
        )


def _owner(location: str) -> str:
    return "the game's client .jar" if location.startswith("minecraft:") else "what has it"


def _tinted(sheet: Sheet, tint: int) -> Sheet:
    if sheet.rgba is None:
        return sheet
    factors = np.array([*tint.to_bytes(3), 255], np.uint16)
    rgba = ((sheet.rgba * factors + 127) // 255).astype(np.uint8)
    png = encode_png(rgba).tobytes()
    return sheet._replace(name=f"{sheet.name} {tint:06x}", png=png, rgba=rgba)
