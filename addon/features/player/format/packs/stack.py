"""Resource packs, stacked as the game stacks them."""

import difflib
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from .....core.report import Error, listed, quoted
from ..document import JsonValue, parse_document
from .sources import Source, is_plain_name, trees_of

_MAX_NAME = 255


class Layer(NamedTuple):
    """A pack, or one of its overlays."""

    source: Source
    folder: str = ""  # an overlay's, with a slash at its end
    # The namespaces and paths of the files that it hides in lower packs.
    filters: Sequence[tuple[re.Pattern[str], re.Pattern[str]]] = ()

    def hides(self, name: str) -> bool:
        namespace, _, path = name.removeprefix("assets/").partition("/")
        return any(first.search(namespace) and rest.search(path) for first, rest in self.filters)


class Packs:
    """The files of all packs, by names such as `assets/minecraft/textures/item/stick.png`."""

    def __init__(self, layers: Sequence[Layer] = ()) -> None:
        self._layers = layers  # the highest first

    def __bool__(self) -> bool:
        return bool(self._layers)

    def around(self, file: Path) -> "Packs":
        """Puts the assets tree that holds a file on top, unless it is one of the packs."""
        home = file.parent.resolve()
        assets = next((up for up in (home, *home.parents) if up.name == "assets"), None)
        if assets is None:
            return self
        known = {(layer.source.path / layer.folder).resolve() for layer in self._layers}
        trees = [tree for tree in trees_of(assets.parent) if tree.path not in known]
        return Packs([*map(Layer, reversed(trees)), *self._layers])

    def has(self, name: str) -> bool:
        return self._holder(name) is not None

    def read(self, name: str) -> bytes | None:
        """Reads a file from the highest pack that has it."""
        layer = self._holder(name)
        return layer.source.read(layer.folder + name) if layer else None

    def document(self, name: str) -> JsonValue | None:
        layer = self._holder(name)
        if layer is None:
            return None
        name = layer.folder + name
        return parse_document(layer.source.read(name), layer.source.path / name)

    def metadata(self, name: str) -> bytes | None:
        """Reads a texture's .mcmeta. One in a lower pack than the texture does not count."""
        for layer in self._visible(name):
            if layer.source.has(f"{layer.folder}{name}.mcmeta"):
                return layer.source.read(f"{layer.folder}{name}.mcmeta")
            if layer.source.has(layer.folder + name):
                break
        return None

    def names(self, prefix: str = "assets/") -> list[str]:
        """Lists the files whose names start with the prefix, in order."""
        found: set[str] = set()
        for layer in reversed(self._layers):
            if layer.filters:
                found = {name for name in found if not layer.hides(name)}
            names = layer.source.names(layer.folder + prefix)
            found.update(name.removeprefix(layer.folder) for name in names if len(name) < _MAX_NAME)
        return sorted(found)

    def _holder(self, name: str) -> Layer | None:
        return next((one for one in self._visible(name) if one.source.has(one.folder + name)), None)

    def _visible(self, name: str) -> Iterator[Layer]:
        if len(name) < _MAX_NAME and is_plain_name(name):
            for layer in self._layers:
                yield layer
                if layer.hides(name):
                    return


def full_id(name: str) -> str:
    """Adds the game's own namespace to an id that has none."""
    return name if ":" in name or not name else f"minecraft:{name}"


def resource(name: str, folder: str, suffix: str) -> str:
    """Returns the file of an id: `ns:x` in `items` is `assets/ns/items/x.json`."""
    namespace, _, path = full_id(name).partition(":")
    return f"assets/{namespace}/{folder}/{path}{suffix}"


def unknown_id(name: str, known: Collection[str], kind: str = "item or block") -> Error:
    """Returns the error for an id that the packs lack, with the nearest of the `known` ids."""
    start = f"The packs have no {kind} {quoted(name[:_MAX_NAME])}"
    if not known:
        cure = "add the game's client .jar or a pack that has it, with --pack, packs= or in the "
        return Error("UNKNOWN_ID", f"{start}; {cure}add-on's preferences")
    by_path: dict[str, list[str]] = {}
    for other in sorted(known):
        by_path.setdefault(other.rpartition(":")[2], []).append(other.removeprefix("minecraft:"))
    wanted = name.rpartition(":")[2][:_MAX_NAME].lower().replace(" ", "_")
    paths = difflib.get_close_matches(wanted, by_path, 5, 0.75)
    paths += sorted((path for path in by_path if wanted in path), key=len)[:5]
    paths = paths or difflib.get_close_matches(wanted, by_path, 3, 0)
    nearest = [other for path in dict.fromkeys(paths) for other in by_path[path]]
    return Error("UNKNOWN_ID", f"{start}; the nearest are {listed(nearest[:5])}")
