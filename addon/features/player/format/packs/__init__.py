"""Opens the user's resource packs, and reads what their pack.mcmeta says about stacking."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from .....core.report import Error, Report, quoted
from ..document import JsonValue, parse_document
from .sources import Folder, Source, is_plain_name, open_sources
from .stack import Layer, Packs, full_id, resource, unknown_id

__all__ = ["Packs", "full_id", "open_packs", "protected_files", "resource", "unknown_id"]

_MAX_PACKS = 256
_MAX_OVERLAYS = 64
_MAX_FILTERS = 256
_MAX_PATTERN = 512
_MAX_WAYS = 1 << 15  # in which all of a pack's filters may try to match at one place in a name


@contextmanager
def open_packs(paths: Sequence[Path], report: Report) -> Iterator[Packs]:
    """Stacks packs, each above those before it. The game's own jar is always the lowest."""
    if len(paths) > _MAX_PACKS:
        raise Error("TOO_LARGE", f"At most {_MAX_PACKS} packs can be stacked; name fewer")
    sources = [source for path in paths for source in open_sources(path)]
    sources.sort(key=lambda source: not _is_game(source))
    versions = [_game_format(source) for source in sources if _is_game(source)]
    game_format = versions[-1] if versions else None
    layers = [layer for source in sources for layer in _layers(source, game_format, report)]
    yield Packs(layers[::-1])


def protected_files(paths: Sequence[Path], output: Path) -> list[Path]:
    """Returns the files that an export must not replace: archives, and `output` if a pack's own."""
    files = []
    target = output.resolve()
    for source in (source for path in paths for source in open_sources(path)):
        root = source.path.resolve()
        if not isinstance(source, Folder):
            files.append(source.path)
        elif target.is_relative_to(root) and target.is_file():
            parts = target.relative_to(root).parts
            if "assets" in parts[:2] or parts in (("pack.png",), ("pack.mcmeta",)):
                files.append(output)
    return files


def _is_game(source: Source) -> bool:
    if source.has("version.json") or source.has("assets/.mcassetsroot"):
        return not source.has("pack.mcmeta") or source.path.suffix.lower() == ".jar"
    is_bare_jar = source.path.suffix.lower() == ".jar" and not source.has("pack.mcmeta")
    return is_bare_jar and all(n.startswith("assets/minecraft/") for n in source.names("assets/"))


def _read(source: Source, name: str) -> JsonValue:
    path = source.path / name
    return parse_document(source.read(name), path) if source.has(name) else JsonValue(None, path)


def _game_format(source: Source) -> float | None:
    """Reads which pack format the game's version has."""
    try:
        version = _read(source, "version.json").get("pack_version")
        if isinstance(version.raw, dict):
            version = version.either("resource_major", "resource")
        return version.number()
    except Error:
        return None


def _layers(source: Source, game_format: float | None, report: Report) -> list[Layer]:
    """Returns a pack and its active overlays, the lowest first."""
    try:
        meta = _read(source, "pack.mcmeta")
        blocks = meta.get("filter").get("block").items(_MAX_FILTERS)
        ways = _MAX_WAYS // max(1, len(blocks))
        filters = [
            (_pattern(one.get("namespace"), ways), _pattern(one.get("path"), ways))
            for one in blocks
        ]
        overlays = [Layer(source, f"{name}/") for name in _overlays(meta, game_format)]
    except Error as error:
        if error.code in ("TOO_LARGE", "BAD_PACK"):
            raise
        name = quoted(source.path.name)
        report.warn("BAD_PACK", f"{name} is read without its filters and overlays: {error}")
        return [Layer(source)]
    return [Layer(source, "", filters), *overlays]


def _overlays(meta: JsonValue, game_format: float | None) -> Iterator[str]:
    """Yields the overlays for the game's version, or else for the newest that the pack knows."""
    entries = meta.get("overlays").get("entries").items(_MAX_OVERLAYS)
    ranges = [_formats(entry, "formats") for entry in entries]
    if game_format is None and entries:
        own = meta.get("pack").get("pack_format").number(0)
        supported = _formats(meta.get("pack"), "supported_formats")[1]
        game_format = max(own, min(supported, max(last for _, last in ranges)))
    for entry, (first, last) in zip(entries, ranges, strict=True):
        folder = entry.get("directory")
        if not is_plain_name(folder.text()):
            raise folder.error("must name a folder in the pack")
        if first <= (game_format or 0) <= last:
            yield folder.text()


def _formats(entry: JsonValue, older_key: str) -> tuple[float, float]:
    """Reads a range of pack formats, in any of its spellings. Minor versions are dropped."""
    older = entry.get(older_key)
    if entry.get("max_format").given:
        ends = [entry.get("min_format"), entry.get("max_format")]
        ends = [end.items()[0] if isinstance(end.raw, list) and end.raw else end for end in ends]
    elif isinstance(older.raw, dict):
        ends = [older.get("min_inclusive"), older.get("max_inclusive")]
    else:
        ends = older.items(2) if isinstance(older.raw, list) and older.raw else [older]
    return ends[0].number(0), ends[-1].number(0)


def _pattern(value: JsonValue, max_ways: int) -> re.Pattern[str]:
    """Compiles a filter's expression, unless matching it could take very long."""
    text = re.sub(r"^\^?\.\*(?![?+])", "", value.text())  # a search starts anywhere as it is
    bare = re.sub(r"\\.|\[(?:\\.|[^]\\])*]|(?<=\()\?[:!=]", "x", text[:_MAX_PATTERN])
    ways = 2 ** bare.count("?") * 64 ** len(re.findall(r"[*+{]", bare))
    ways *= (bare.count("|") + 1) ** max(1, bare.count("("))
    if len(text) > _MAX_PATTERN or ways > max_ways or re.search(r"\)[*+{]", bare):
        raise value.error("is too intricate an expression")
    try:
        return re.compile(text)
    except (re.error, OverflowError, RecursionError):
        raise value.error("must be a regular expression") from None
