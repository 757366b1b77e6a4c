"""The settings and textures of a Blockbench project."""

import base64
import re

from .....core.report import Report, quoted
from ..document import JsonValue
from ..find_inside import find_inside
from .frames import project_flipbook
from .textures import (
    MAX_TEXTURES,
    ItemTexture,
    Sheet,
    decode_texture,
    glowing,
    read_texture,
)

_NEWEST_VERSION = 5
_ONE_TEXTURE_FORMATS = ("bedrock", "bedrock_old", "modded_entity", "skin")
_UV_SIZE_BY_TEXTURE: tuple[str, ...] = ("free", "image", "optifine_entity", "optifine_part")
_UV_SIZE_BY_TEXTURE += ("figura", "bettermodel", "flare_model", "formatVS", "pck_skin")  # plug-ins


class Project:
    def __init__(self, root: JsonValue, report: Report) -> None:
        self.root, self.report = root, report
        meta = root.get("meta")
        if not meta.given:
            raise meta.error("must be there in a Blockbench project")
        self.version = _version(meta.either("format_version", "format"))
        unnamed = "bedrock_old" if meta.get("bone_rig").flag() else "java_block"
        self.format = meta.get("model_format").text(unnamed)
        self.box_uv = meta.get("box_uv").flag()
        self._is_multi_file = bool(root.get("multi_file_ruleset").raw)
        self.textures = root.get("textures").items(MAX_TEXTURES)
        self._uuids = {texture.get("uuid").text(): i for i, texture in enumerate(self.textures)}
        self._sheets: dict[int, ItemTexture] = {}
        if self.version[0] > _NEWEST_VERSION:
            self.warn(
                "NEWER_FORMAT", f"it is newer than format {_NEWEST_VERSION}, and is read as that"
            )

    def warn(self, code: str, message: str) -> None:
        self.report.warn(code, f"{quoted(self.root.file.name)}: {message}")

    def shows(self, face: JsonValue) -> bool:
        """Tells whether a face exists. A null texture removes it; an absent one leaves it plain."""
        return face.given and (face.get("texture").given or "texture" not in face.raw)

    def sheet(self, face: JsonValue) -> ItemTexture | None:
        index = self._texture_index(face.get("texture"))
        if index is None:
            return None
        if index not in self._sheets:
            self._sheets[index] = self._read_sheet(self.textures[index])
        return self._sheets[index]

    def _texture_index(self, reference: JsonValue) -> int | None:
        if self.format in _ONE_TEXTURE_FORMATS and not self._is_multi_file:
            return 0 if self.textures else None
        if not reference.given or reference.raw is False:
            return None
        index = self._uuids.get(reference.raw) if type(reference.raw) is str else reference.number()
        if index is not None and index in range(len(self.textures)):
            return int(index)
        self.warn("MISSING_TEXTURE", "faces name a texture that it lacks, and are left untextured")
        return None

    def _read_sheet(self, texture: JsonValue) -> ItemTexture:
        name = texture.get("name").text().removesuffix(".png")
        png = png_of(texture)
        rgba = decode_texture(png, name, self.root.file, self.report)
        width, height = self._uv_extent(texture, "width"), self._uv_extent(texture, "height")
        sides = texture.get("render_sides").text()
        double_sided = sides == "double" or (sides != "front" and self.format != "java_block")
        if rgba is None:
            return ItemTexture(name, None, (width, height), double_sided, has_alpha=False)
        sheet = Sheet(name, png, rgba, project_flipbook(texture, rgba, (width, height)))
        result = sheet.texture((width, height), double_sided=double_sided)
        mode = texture.get("render_mode").text()
        if mode == "emissive" and result.has_alpha:
            return glowing(result, rgba)
        return result._replace(additive=mode == "additive")

    def _uv_extent(self, texture: JsonValue, axis: str) -> float:
        value = texture.get(f"uv_{axis}")
        if not (value.raw and (self.format in _UV_SIZE_BY_TEXTURE or self._is_multi_file)):
            value = self.root.get("resolution").get(axis)
        if value.number(16) < 1:
            raise value.error("must be at least 1", "OUT_OF_RANGE")
        return value.number(16)


def png_of(texture: JsonValue) -> bytes | None:
    """Returns a texture's embedded PNG, or else reads its file from the model's folder.

    Of the texture's `path`, only the file name is used.
    """
    source = texture.get("source").text()
    if source.startswith("data:"):
        try:
            return base64.b64decode(source.partition(",")[2])
        except ValueError:
            return b""
    paths = [texture.get(key).text() for key in ("relative_path", "name", "path")]
    names = [paths[0], *(re.split(r"[/\\]", path)[-1] for path in paths), f"{paths[1]}.png"]
    return read_texture(find_inside(texture.file.parent, names))


def _version(value: JsonValue) -> tuple[int, int]:
    text = str(value.raw) if type(value.raw) in (int, float) else value.text("3.0")
    match = re.match(r"([0-9]{1,4})(?:\.([0-9]{1,4}))?", text)
    if not match:
        raise value.error("must be a version such as 4.10")
    return int(match[1]), int(match[2] or 0)
