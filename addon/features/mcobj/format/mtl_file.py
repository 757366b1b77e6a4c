"""Reads an OBJ's materials from its MTL files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from .... import _native
from ....core import limits
from ....core.files import (
    NOT_UTF8,
    decode_text,
    file_identity,
    plain_line_ends,
    plain_spaces,
    read_whole,
)
from ....core.names import name_key, valid_text
from ....core.report import Report, faults_of, listed, quoted
from ....snapshot import Channel, Image, Input, Material, Texture, UvTransform
from .files import SIGNATURE
from .find_referenced_file import FileFinder
from .materials import COLOR_MAPS
from .problems import checked_name

MAX_LIBRARIES = 10_000
MAX_MATERIALS = 100_000

_CONTINUATION = re.compile(r"\\[ \t]*[\r\n]\s*")
_LIBRARY_END = re.compile(r"(?<=\.mtl)\s+|(?<=\.mtl[\"'])\s+", re.IGNORECASE)
_WHITE = (1.0, 1.0, 1.0)


class _Entry(NamedTuple):
    library: Path
    tints: bool  # Kd and Ke tint their maps; other exporters put a texture's average colour there
    material: "_native.MtlMaterial"


def read_materials(
    obj_path: Path, libraries: Sequence[str], names: Sequence[str], report: Report
) -> tuple[tuple[Material, ...], tuple[Image, ...]]:
    """Returns a material for each name, and their images. Lists the MTLs in `report.files`."""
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

    textures = _Textures(obj_path.parent, finder)
    materials = tuple(
        _material(name, entry, textures) if entry else Material(name=name) for name, entry in chosen
    )
    if textures.missing:
        report.warn(
            "MISSING_IMAGE",
            f"Cannot find {listed(textures.missing)}, so plain colours stand in; "
            f"{_cure(textures.missing, 'the textures', paths[0])} and import again",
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
        f"{_cure(names, 'it', obj_path)} and import again",
    )


def _cure(missing: Iterable[str], what: str, source: Path) -> str:
    """Says what to do about files that `source` names and that were not found."""
    if any(map(NOT_UTF8.search, missing)):
        return f"the name is in another encoding, so save {quoted(source.name)} as UTF-8"
    return f"put {what} beside {quoted(source.name)}"


def _read_library(path: Path) -> dict[str, _Entry]:
    """Reads an MTL's materials by name. Of two with one name the first counts, as in Blender."""
    text = plain_spaces(plain_line_ends(decode_text(read_whole(path, limits.MTL))))
    data = text.encode(errors="surrogateescape")  # names get their own bytes back, in any encoding
    with faults_of(path):
        parsed = _native.parse_mtl(data, MAX_MATERIALS + 1)
    if len(parsed) > MAX_MATERIALS:
        raise limits.MTL.refusal(path, f"{MAX_MATERIALS:,} materials")
    tints = text.startswith(SIGNATURE)
    return {_text(each.name): _Entry(path, tints, each) for each in reversed(parsed)}


def _text(written: bytes) -> str:
    return " ".join(part.strip(" \t") for part in _CONTINUATION.split(decode_text(written)))


class _Textures:
    """Gives each texture file one index, however it is spelled."""

    def __init__(self, obj_folder: Path, finder: FileFinder) -> None:
        self.missing: dict[str, None] = {}
        self._obj_folder = obj_folder
        self._finder = finder
        self._by_spelling: dict[tuple[str, Path], int | None] = {}
        self._by_file: dict[object, int] = {}
        self._paths: list[Path] = []
        self._colors: set[int] = set()

    def index(self, written: str, library: Path, *, is_color: bool) -> int | None:
        key = written, library
        if key not in self._by_spelling:
            path = self._finder.find(written, *dict.fromkeys((library.parent, self._obj_folder)))
            self._by_spelling[key] = self._add(path) if path else None
        index = self._by_spelling[key]
        if index is None:
            self.missing[written] = None
        elif is_color:
            self._colors.add(index)
        return index

    def images(self) -> tuple[Image, ...]:
        return tuple(
            Image(
                name=valid_text(path.stem),
                source_path=path,
                on_disk=True,
                suffix=path.suffix.lower(),
                is_data=index not in self._colors,
            )
            for index, path in enumerate(self._paths)
        )

    def _add(self, path: Path) -> int:
        index = self._by_file.setdefault(file_identity(path), len(self._paths))
        if index == len(self._paths):
            self._paths.append(path)
        return index


def _material(name: str, entry: _Entry, textures: _Textures) -> Material:
    parsed = entry.material
    fields: dict[str, Any] = {key: Input.of(value) for key, value in parsed.numbers.items()}
    fields["normal_strength"] = parsed.numbers.get("normal_strength", 1.0)
    fields["base_color"], fields["emission"] = Input(parsed.base_color), Input(parsed.emission)
    for kind, written in parsed.maps.items():
        is_color = kind in ("base_color", "emission")
        index = textures.index(_text(written.path), entry.library, is_color=is_color)
        if index is None:
            continue
        channel = Channel.COLOR if kind in COLOR_MAPS else Channel.LUMINANCE
        (u0, v0), (uu, vv) = written.offset, written.scale
        texture = Texture(
            index,
            Channel.ALPHA if kind == "alpha" else channel,
            transform=UvTransform(uu=uu, vv=vv, u0=u0, v0=v0),
            closest=True,
            wrap="EXTEND" if written.clamp else "REPEAT",
        )
        factor = fields[kind].factor if is_color and entry.tints else _WHITE
        fields[kind] = Input(factor, texture=texture)
    if any(fields["emission"].factor):
        strength = max(1.0, *fields["emission"].factor)
        fields["emission"] = fields["emission"].scaled(1 / strength)
        fields["emission_strength"] = strength
    return Material(name=name, **fields)
