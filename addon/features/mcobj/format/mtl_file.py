"""An OBJ's materials, from its MTL files."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from .... import _native
from ....core import limits
from ....core.arrays import Vec2, Vec3
from ....core.files import plain_spaces, read_bytes, read_text, read_whole
from ....core.names import name_key
from ....core.report import Error, Report, faults_of, listed, quoted
from ....images.png import decode_png
from ....snapshot import Channel, Image, Input, Material, Texture, UvTransform
from .files import SIGNATURE
from .find_referenced_file import Finder
from .materials import COLOR_MAPS, MAPS

MAX_LIBRARIES = 10_000
MAX_MATERIALS = 100_000

_CONTINUATION = re.compile(r"\\[ \t]*[\r\n]\s*")
_LIBRARY_END = re.compile(r"(?<=\.mtl)\s+|(?<=\.mtl[\"'])\s+", re.IGNORECASE)
_WHITE = (1.0, 1.0, 1.0)


class _Entry(NamedTuple):
    library: Path
    tints: bool  # others write a texture's average colour beside it
    base_color: Vec3
    emission: Vec3
    numbers: dict[str, float]
    maps: tuple[tuple[bytes, Vec2, Vec2, bool] | None, ...]


def read_materials(
    obj_path: Path, libraries: Sequence[str], names: Sequence[str], report: Report
) -> tuple[tuple[Material, ...], tuple[Image, ...]]:
    """One material for each name. The MTL files that were read join `report.files`."""
    finder = Finder()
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
    chosen = [(name, entries.get(name) or alike.get(name_key(name))) for name in names]
    undefined = [name for name, entry in chosen if entry is None]
    if undefined and paths:
        report.warn(
            "MISSING_MATERIAL",
            f"{listed(path.name for path in paths)} lacks {listed(undefined)}, so plain grey "
            "stands in; export the OBJ and its MTL again",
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
            f"put the textures beside {quoted(paths[0].name)} and import again",
            len(textures.missing),
        )
    return materials, textures.images()


def _find_libraries(
    obj_path: Path, lines: Sequence[str], finder: Finder, report: Report
) -> list[Path]:
    def find(line: str) -> Iterator[tuple[str, Path | None]]:
        """A space is part of one name, or stands between two."""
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
        f"put it beside {quoted(obj_path.name)} and import again",
    )


def _read_library(path: Path) -> dict[str, _Entry]:
    """Of two materials with one name the first counts, as in Blender."""
    text = plain_spaces(read_text(path, limits.MTL))
    with faults_of(path):
        parsed = _native.parse_mtl(text.encode(), MAX_MATERIALS + 1)
    if len(parsed) > MAX_MATERIALS:
        raise limits.MTL.refusal(path, f"{MAX_MATERIALS:,} materials")
    tints = text.startswith(SIGNATURE)
    return {_text(row[0]): _Entry(path, tints, *row[1:]) for row in reversed(parsed)}


def _text(written: bytes) -> str:
    return " ".join(part.strip(" \t") for part in _CONTINUATION.split(written.decode()))


class _Textures:
    """Gives each file one index, however it is spelled."""

    def __init__(self, obj_folder: Path, finder: Finder) -> None:
        self.missing: dict[str, None] = {}
        self._obj_folder = obj_folder
        self._finder = finder
        self._by_spelling: dict[tuple[str, Path], int | None] = {}
        self._by_file: dict[tuple[int, int] | Path, int] = {}
        self._paths: list[Path] = []
        self._colors: set[int] = set()
        self._opacity: dict[int, Channel] = {}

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

    def opacity_channel(self, index: int) -> Channel:
        if index not in self._opacity:
            has_alpha = _has_alpha(self._paths[index])
            self._opacity[index] = Channel.ALPHA if has_alpha else Channel.LUMINANCE
        return self._opacity[index]

    def images(self) -> tuple[Image, ...]:
        return tuple(
            Image(
                name=path.stem,
                source_path=path,
                on_disk=True,
                suffix=path.suffix.lower(),
                is_data=index not in self._colors,
            )
            for index, path in enumerate(self._paths)
        )

    def _add(self, path: Path) -> int:
        status = path.stat()
        identity = (status.st_dev, status.st_ino) if status.st_ino else path
        index = self._by_file.setdefault(identity, len(self._paths))
        if index == len(self._paths):
            self._paths.append(path)
        return index


def _has_alpha(path: Path) -> bool:
    """A grey mask is often saved with an alpha channel that is opaque all over."""
    try:
        start = read_bytes(path, 32).ljust(32, b"\0")
        if start.startswith(b"\x89PNG"):
            return bool(decode_png(read_whole(path, limits.IMAGE), path.name)[..., 3].min() < 255)
    except Error:
        return True  # loading the image will say what is wrong with it
    if start.startswith(b"BM"):
        return start[28] == 32  # bits a pixel
    if path.suffix.lower() == ".tga":
        return start[16] == 32 or start[17] & 15 > 0  # bits a pixel, and of alpha
    return not start.startswith(b"\xff\xd8")


def _material(name: str, entry: _Entry, textures: _Textures) -> Material:
    fields: dict[str, Any] = {key: Input.of(value) for key, value in entry.numbers.items()}
    fields["base_color"], fields["emission"] = Input(entry.base_color), Input(entry.emission)
    for kind, written in zip(MAPS, entry.maps, strict=True):
        if written is None:
            continue
        path, (u0, v0), (uu, vv), clamp = written
        is_color = kind in ("base_color", "emission")
        index = textures.index(_text(path), entry.library, is_color=is_color)
        if index is None:
            continue
        channel = Channel.COLOR if kind in COLOR_MAPS else Channel.LUMINANCE
        if kind == "alpha":
            color = fields["base_color"].texture
            is_shared = color and color.image == index
            channel = Channel.ALPHA if is_shared else textures.opacity_channel(index)
        texture = Texture(
            index,
            channel,
            transform=UvTransform(uu=uu, vv=vv, u0=u0, v0=v0),
            closest=True,
            wrap="EXTEND" if clamp else "REPEAT",
        )
        factor = fields[kind].factor if is_color and entry.tints else _WHITE
        fields[kind] = Input(factor, texture=texture)
    if any(fields["emission"].factor):
        strength = max(1.0, *fields["emission"].factor)
        fields["emission"] = fields["emission"].scaled(1 / strength)
        fields["emission_strength"] = Input.of(strength)
    return Material(name=name, **fields)
