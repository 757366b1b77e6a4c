"""Reads an OBJ's materials from its MTL files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from .... import _native
from ....core import limits
from ....core.files import (
    NOT_UTF8,
    decode_text,
    plain_line_ends,
    plain_spaces,
    read_bytes,
    read_whole,
)
from ....core.names import name_key
from ....core.report import Report, faults_of, listed, quoted
from ....snapshot import Channel, Image, Input, Material, Texture, UvTransform
from .files import SIGNATURE
from .find_referenced_file import FileFinder
from .materials import COLOR_MAPS
from .mtl_textures import MtlTextures
from .problems import checked_name

MAX_LIBRARIES = 10_000
MAX_MATERIALS = 100_000

_CONTINUATION = re.compile(r"\\[ \t]*[\r\n]\s*")
_LIBRARY_END = re.compile(r"(?<=\.mtl)\s+|(?<=\.mtl[\"'])\s+", re.IGNORECASE)
_WHITE = (1.0, 1.0, 1.0)
_BLOCKBENCH = "# Made in Blockbench"
# How the MTLs of these programs start.
_WRITERS = {
    SIGNATURE: "meshport",
    "Wavefront OBJ material file": "mineways",
    _BLOCKBENCH: "blockbench",
}


class _Entry(NamedTuple):
    library: Path
    writer: str | None  # the program, if the MTL tells
    material: "_native.MtlMaterial"


def read_materials(
    obj_path: Path,
    libraries: Sequence[str],
    names: Sequence[str],
    report: Report,
    exporter: str | None = None,
) -> tuple[tuple[Material, ...], tuple[Image, ...]]:
    """Returns a material for each name, and their images. Lists the MTLs in `report.files`.

    `exporter` is that of a world's header, and None for a plain model.
    """
    finder = FileFinder()
    paths = _find_libraries(obj_path, libraries, finder, report) if names else []
    entries: dict[str, _Entry] = {}
    for path in paths:
        for name, entry in _read_library(path).items():
            entries.setdefault(name, entry)
    if not entries.keys() >= set(names):
        namesake = finder.find(f"{obj_path.stem}.mtl", obj_path.parent)
        if namesake and namesake not in paths:
            paths.append(namesake)
            entries = _read_library(namesake) | entries
    report.files += paths

    alike = {name_key(name): entry for name, entry in reversed(entries.items())}
    chosen = [
        (checked_name(name, obj_path, report), entries.get(name) or alike.get(name_key(name)))
        for name in names
    ]
    undefined = [name for name, entry in chosen if entry is None]
    if undefined and paths:
        report.warn(
            "MISSING_MATERIAL",
            f"{listed(path.name for path in paths)} lacks {listed(undefined)}, so plain grey "
            "stands in; save the OBJ and its MTL as UTF-8, or export them again",
            len(undefined),
        )
    elif undefined:
        _warn_of_library(libraries or [f"{obj_path.stem}.mtl"], obj_path, report)

    if exporter is None and entries and _is_from_blockbench(obj_path):
        exporter = "blockbench"
    textures = MtlTextures(obj_path.parent, finder, report)
    materials = tuple(
        _material(name, entry, entry.writer or exporter, textures) if entry else Material(name=name)
        for name, entry in chosen
    )
    if textures.missing:
        report.warn(
            "MISSING_IMAGE",
            f"Cannot find {listed(textures.missing)}, so Blender shows pink there; "
            f"{_cure(textures.missing, 'use File > External Data > Find Missing Files', paths[0])}",
            len(textures.missing),
        )
    return materials, textures.images()


def _find_libraries(
    obj_path: Path, lines: Sequence[str], finder: FileFinder, report: Report
) -> list[Path]:
    def find(line: str) -> Iterator[tuple[str, Path | None]]:
        """Finds the files of one mtllib line, where a space may be in a name or between two."""
        for names in (_LIBRARY_END.split(line), [line], line.split()):
            paths = [finder.find(name, obj_path.parent) for name in names]
            if any(paths):
                return zip(names, paths, strict=True)
        return iter([(line, None)])

    if sum(len(line.split(maxsplit=MAX_LIBRARIES)) for line in set(lines)) > MAX_LIBRARIES:
        raise limits.OBJ.refusal(obj_path, f"{MAX_LIBRARIES:,} words after mtllib")
    found = dict(pair for line in dict.fromkeys(lines) for pair in find(line.strip()))
    paths = list(dict.fromkeys(filter(None, found.values())))
    if paths and not all(found.values()):
        _warn_of_library([name for name, path in found.items() if not path], obj_path, report)
    return paths


def _warn_of_library(names: Sequence[str], obj_path: Path, report: Report) -> None:
    report.warn(
        "MISSING_MTL",
        f"Cannot find {listed(dict.fromkeys(names))}, so its materials have only their names; "
        f"{_cure(names, f'put it beside {quoted(obj_path.name)} and import again', obj_path)}",
    )


def _cure(missing: Iterable[str], usual: str, source: Path) -> str:
    """Says what to do about files that `source` names and that were not found."""
    if any(map(NOT_UTF8.search, missing)):
        cure = f"save {quoted(source.name)} as UTF-8 and import again"
        return f"the name is in another encoding, so {cure}"
    return usual


def _is_from_blockbench(obj_path: Path) -> bool:
    """Tells by the OBJ's first line, since older versions do not sign the MTL."""
    return obj_path.is_file() and decode_text(read_bytes(obj_path, 64)).startswith(_BLOCKBENCH)


def _read_library(path: Path) -> dict[str, _Entry]:
    """Reads an MTL's materials by name. Of two with one name the first counts, as in Blender."""
    text = plain_spaces(plain_line_ends(decode_text(read_whole(path, limits.MTL))))
    data = text.encode(errors="surrogateescape")  # names get their own bytes back, in any encoding
    with faults_of(path):
        parsed = _native.parse_mtl(data, MAX_MATERIALS + 1)
    if len(parsed) > MAX_MATERIALS:
        raise limits.MTL.refusal(path, f"{MAX_MATERIALS:,} materials")
    first_words = text[:256].lstrip()
    writer = next((name for start, name in _WRITERS.items() if first_words.startswith(start)), None)
    return {_text(each.name): _Entry(path, writer, each) for each in reversed(parsed)}


def _text(written: bytes) -> str:
    return " ".join(part.strip(" \t") for part in _CONTINUATION.split(decode_text(written)))


def _material(name: str, entry: _Entry, writer: str | None, textures: MtlTextures) -> Material:
    """Makes a material as `writer` meant it. That is None for a program outside Minecraft."""
    parsed = entry.material
    fields: dict[str, Any] = {key: Input.of(value) for key, value in parsed.numbers.items()}
    fields["normal_strength"] = parsed.numbers.get("normal_strength", 1.0)
    fields["base_color"], fields["emission"] = Input(parsed.base_color), Input(parsed.emission)
    for kind, written in parsed.maps.items():
        is_color = kind in ("base_color", "emission")
        index = textures.index(_text(written.path), entry.library, is_color=is_color)
        channel = Channel.COLOR if kind in COLOR_MAPS else Channel.LUMINANCE
        (u0, v0), (uu, vv) = written.offset, written.scale
        texture = Texture(
            index,
            Channel.ALPHA if kind == "alpha" else channel,
            transform=UvTransform(uu=uu, vv=vv, u0=u0, v0=v0),
            closest=True,
            wrap="EXTEND" if written.clamp else "REPEAT",
            flipbook=textures.flipbooks[index],
        )
        plain = fields.get(kind, Material.normal)
        if writer == "mineways" and written.is_exponent:  # its map_Ns is white where it is smooth
            gloss = Input.of(1 - plain.value).factor
            fields[kind] = Input((-1.0, -1.0, -1.0), _WHITE, texture, stand_in=gloss)
        else:
            fields[kind] = _mapped(kind, plain, texture, writer)
    color, alpha = fields["base_color"].texture, fields["alpha"]
    # Meshport writes map_d wherever alpha counts.
    lacks_mask = writer not in (None, "meshport") and alpha.texture is None
    if lacks_mask and color and textures.may_have_alpha(color.image):
        fields["alpha"] = replace(alpha, texture=color.with_channel(Channel.ALPHA))
    emission = fields["emission"]
    if any(emission.factor):
        strength = max(emission.factor) if emission.texture else max(1.0, *emission.factor)
        if strength > 0:
            factor = tuple(part / strength for part in emission.factor)
            fields["emission"] = replace(emission, factor=factor)
            fields["emission_strength"] = strength
    return Material(name=name, **fields)


def _mapped(kind: str, plain: Input, texture: Texture, writer: str | None) -> Input:
    """Joins a map and the value beside it, which for most programs is only the map's average."""
    is_tint = writer == "meshport" and kind in ("base_color", "emission")
    is_light_level = writer == "mineways" and kind == "emission" and any(plain.factor)
    if is_tint or is_light_level:
        return Input(plain.factor, texture=texture)
    return Input(_WHITE, texture=texture, stand_in=plain.factor)
