"""The folders and archives that resource packs come in. An archive is read in place."""

import os
import struct
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO, NamedTuple, TypeAlias

from .....core import dependencies
from .....core.files import read_error, read_whole
from .....core.limits import Limit
from .....core.report import Error, quoted
from ..find_inside import find_inside

PACK_FILE = Limit("a file in a pack", 64 << 20, "TOO_LARGE", "make it smaller")
_ARCHIVE = Limit("a pack's archive", 4 << 30, "TOO_LARGE", "unpack it, and name the folder")
_MAX_FILES = 200_000
_MAX_INDEX_BYTES = 32 << 20
_LOCAL_HEADER = struct.Struct("<26xHH")  # ends in the lengths of the name and of the extra field


class Folder(NamedTuple):
    path: Path

    def has(self, name: str) -> bool:
        """Tells whether it has a file. No link is followed out of it, or out of its `assets`."""
        overlay, assets, rest = name.partition("assets/")
        if assets and not find_inside(self.path / overlay / assets, [rest]):
            return False
        return find_inside(self.path, [name]) is not None

    def read(self, name: str) -> bytes:
        return read_whole(self.path / name, PACK_FILE)

    def names(self, prefix: str) -> Iterator[str]:
        """Yields the names that start with the prefix. Links to folders are not followed."""
        start = self.path / prefix.rpartition("/")[0]
        if not start.resolve().is_relative_to(self.path.resolve()):
            return
        count = 0
        for folder, _, files in os.walk(start):
            dependencies.note("listing", Path(folder))
            count += len(files) + 1
            if count > _MAX_FILES:
                cause = f"holds more than {_MAX_FILES:,} files, the limit for a pack"
                raise Error("TOO_LARGE", f"{quoted(self.path)} {cause}; split it")
            inside = "".join(f"{part}/" for part in Path(folder).relative_to(self.path).parts)
            names = (inside + file for file in files)
            yield from (name for name in names if name.startswith(prefix))


class Archive(NamedTuple):
    """A zip or a jar. It is open only while a file is read, so the user can replace it."""

    path: Path
    members: Mapping[str, zipfile.ZipInfo]

    def has(self, name: str) -> bool:
        return name in self.members

    def names(self, prefix: str) -> Iterator[str]:
        return (name for name in self.members if name.startswith(prefix))

    def read(self, name: str) -> bytes:
        member = self.members[name]
        if max(member.file_size, member.compress_size) > PACK_FILE.size:
            raise PACK_FILE.refusal(self.path / name)
        if member.flag_bits & 1:
            raise _bad_pack(self.path, "has a password", "zip it again without one")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise _bad_pack(self.path, "is packed in a way the game cannot read", "use Deflate")
        try:
            with self.path.open("rb") as file:
                file.seek(member.header_offset)
                file.seek(sum(_LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size))), os.SEEK_CUR)
                data = file.read(member.compress_size)
            if member.compress_type == zipfile.ZIP_DEFLATED:
                data = zlib.decompressobj(-zlib.MAX_WBITS).decompress(data, member.file_size + 1)
            if len(data) == member.file_size and zlib.crc32(data) == member.CRC:
                return data
        except (OSError, ValueError, OverflowError, struct.error, zlib.error):
            pass
        raise _bad_pack(self.path, f"is damaged at {quoted(name)}", "copy or download it again")


Source: TypeAlias = Folder | Archive


def open_sources(path: Path) -> list[Source]:
    """Opens a pack. A mod's project gives each of its resource trees, the lowest first."""
    if not path.is_dir():
        return [_open_archive(path)]
    if path.name == "assets" and not (path / "assets").is_dir():
        return [*trees_of(path.parent)]
    if _is_pack_folder(path):
        return [*trees_of(path)]
    if trees := _mod_trees(path / "src") or _mod_trees(path):
        return [*trees]
    inner = [folder for folder in path.glob("*") if _is_pack_folder(folder)]
    inner = [folder for folder in inner if folder.name != "__MACOSX"]
    if len(inner) == 1:
        return [Folder(inner[0])]
    if inner or any(path.glob("*.zip")):
        raise _bad_pack(path, "is a folder of packs", "name each pack in it that you want")
    raise _no_assets(path, (path / "manifest.json").exists(), (path / "level.dat").exists())


def trees_of(root: Path) -> list[Folder]:
    """Returns the folder that holds `assets`, above the other resource trees of its mod, if any."""
    source = root.parent.parent
    others = _mod_trees(source) if source.name == "src" else []
    return [*(tree for tree in others if tree.path != root), Folder(root)]


def _mod_trees(source: Path) -> list[Folder]:
    """Finds the trees in a mod's `src`: the generated ones, and above them the written ones."""
    names = ["generated", "generated/resources", "main/generated", "client/generated"]
    names += ["main/resources", "client/resources"]
    return [Folder(source / name) for name in names if (source / name / "assets").is_dir()]


def _is_pack_folder(path: Path) -> bool:
    return os.path.isdir(path / "assets") or os.path.isfile(path / "pack.mcmeta")  # noqa: PTH112, PTH113  (these never raise)


def _open_archive(path: Path) -> Archive:
    dependencies.note("input", path)
    try:
        status = path.stat()
        if status.st_size > _ARCHIVE.size:
            raise _ARCHIVE.refusal(path)
        if not path.is_file():
            raise _not_an_archive(path)
        return Archive(path, _read_index(path, status.st_size, status.st_mtime_ns))
    except OSError as error:
        raise read_error(path, error) from error


@lru_cache(maxsize=16)
def _read_index(path: Path, size: int, _changed: int) -> dict[str, zipfile.ZipInfo]:
    """Lists an archive's files by their names in the pack. A batch lists the game's jar once."""
    with path.open("rb") as file:
        if _index_size(file, size) > _MAX_INDEX_BYTES:
            raise _ARCHIVE.refusal(path, f"{_MAX_INDEX_BYTES >> 20} MiB of names")
        try:
            with zipfile.ZipFile(file) as archive:
                listed = archive.infolist()
        except (zipfile.BadZipFile, ValueError, NotImplementedError, OSError, struct.error):
            raise _not_an_archive(path) from None
    if len(listed) > _MAX_FILES:
        raise _ARCHIVE.refusal(path, f"{_MAX_FILES:,} files")
    members = {}
    for member in listed:
        name = member.filename.replace("\\", "/").removeprefix("./")
        if is_plain_name(name) and not name.startswith("__MACOSX/"):
            members[name] = member
    top = _top_folder(path, members)
    return {
        name.removeprefix(top): member
        for name, member in members.items()
        if name.startswith(top) and not name.endswith(".class")
    }


def _index_size(file: BinaryIO, size: int) -> int:
    """Reads how long the list of files is from the archive's end, before that list is loaded."""
    file.seek(max(0, size - (1 << 16) - 128))
    tail = file.read()
    end = tail.rfind(b"PK\5\6")
    if end >= 76 and tail[end - 20 : end - 16] == b"PK\6\7":  # Zip64
        return int.from_bytes(tail[end - 36 : end - 28], "little")
    return int.from_bytes(tail[end + 12 : end + 16], "little") if end >= 0 else 0


def _top_folder(path: Path, names: Mapping[str, object]) -> str:
    """Finds the folder of an archive in which the pack lies. Usually that is none."""
    tops = {name.removesuffix("pack.mcmeta") for name in names if _is_named(name, "pack.mcmeta")}
    tops |= {name[: f"/{name}".index("/assets/")] for name in names if "/assets/" in f"/{name}"}
    if not tops:
        kinds = ("manifest.json", "level.dat")
        raise _no_assets(path, *(any(_is_named(name, kind) for name in names) for kind in kinds))
    top = min(tops, key=len)
    if not all(other.startswith(top) for other in tops):
        raise _bad_pack(path, "holds several packs", "unpack it, and name each one that you want")
    return top


def _is_named(name: str, file: str) -> bool:
    return name.rpartition("/")[2] == file


def is_plain_name(name: str) -> bool:
    """Tells whether a name stays inside its pack on every system."""
    parts = name.split("/")
    return not any(part in ("", ".", "..") for part in parts) and not set(name) & set("\\:\0")


def _bad_pack(path: Path, cause: str, cure: str) -> Error:
    return Error("BAD_PACK", f"{quoted(path)} {cause}; {cure}")


def _not_an_archive(path: Path) -> Error:
    if path.name == "pack.mcmeta":
        return _bad_pack(path, "only describes a pack", "name the folder that holds it")
    cure = "name a resource pack's zip or folder, or the game's .jar"
    return _bad_pack(path, "is not a zip archive, or is cut short", cure)


def _no_assets(path: Path, has_manifest: bool, has_level: bool) -> Error:
    cure = "name a Java edition resource pack, or the client's .jar in the game's versions folder"
    if has_level:
        return _bad_pack(path, "is a saved world", cure)
    if has_manifest:
        return _bad_pack(path, "is a Bedrock pack or a list of mods", cure)
    return _bad_pack(path, "has no assets folder", cure)
