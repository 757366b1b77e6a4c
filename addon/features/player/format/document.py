"""Reads an item's JSON, checking each value's type. Errors name the place, never the content."""

from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ....core import limits
from ....core.arrays import Vec3
from ....core.files import read_text
from ....core.json_text import member, parse_json
from ....core.report import Error, quoted

T = TypeVar("T")

_MAX_NUMBER = 1e7
_MAX_ENTRIES = 600_000  # the corners of the most triangles that an item may have


class JsonValue(NamedTuple):
    """A JSON value and its place in the file. Null counts as absent, and gives the default."""

    raw: Any
    file: Path
    place: str = ""

    @property
    def given(self) -> bool:
        return self.raw is not None

    def error(self, rule: str, code: str = "BAD_MODEL") -> Error:
        cure = (
            "simplify the model" if code == "TOO_LARGE" else "correct it, or save the model again"
        )
        return Error(code, f"{quoted(self.file)}: {self.place or 'the file'} {rule}; {cure}")

    def get(self, key: str) -> "JsonValue":
        """Returns an object's member. Errors show the key, so it must not come from the file."""
        raw = member(self._of_type(dict, "an object", {}), key)
        return JsonValue(raw, self.file, f"{self.place}.{key}" if self.place else key)

    def either(self, key: str, older_key: str) -> "JsonValue":
        older = self.get(older_key)
        return older if older.given and not self.get(key).given else self.get(key)

    def members(self) -> dict[str, "JsonValue"]:
        """Returns all members of an object. Errors show their positions and not their keys."""
        entries: dict[str, Any] = self._of_type(dict, "an object", {})
        self._limit(len(entries), _MAX_ENTRIES)
        return {
            key: JsonValue(raw, self.file, f"{self.place}[#{index}]")
            for index, (key, raw) in enumerate(entries.items())
        }

    def items(self, max_count: int = _MAX_ENTRIES) -> list["JsonValue"]:
        entries: list[Any] = self._of_type(list, "a list", [])
        self._limit(len(entries), max_count)
        return [JsonValue(raw, self.file, f"{self.place}[{i}]") for i, raw in enumerate(entries)]

    def text(self, default: str = "") -> str:
        return self._of_type(str, "a string", default)

    def flag(self, default: bool = False) -> bool:
        return self._of_type(bool, "true or false", default)

    def number(self, default: float | None = None) -> float:
        if self.raw is None and default is not None:
            return default
        if type(self.raw) not in (int, float):
            raise self.error("must be a number")
        if not abs(self.raw) <= _MAX_NUMBER:
            raise self.error(f"must be finite and within {_MAX_NUMBER:.0f}", "OUT_OF_RANGE")
        return float(self.raw)

    def numbers(self, count: int, default: float | None = None) -> list[float]:
        if self.raw is None and default is not None:
            return [default] * count
        if not isinstance(self.raw, list) or len(self.raw) != count:
            raise self.error(f"must be a list of {count} numbers")
        if all(type(raw) in (int, float) and abs(raw) <= _MAX_NUMBER for raw in self.raw):
            return list(map(float, self.raw))
        return [item.number() for item in self.items()]  # to name the one at fault

    def vector(self, default: float | None = None) -> Vec3:
        x, y, z = self.numbers(3, default)
        return x, y, z

    def _limit(self, count: int, max_count: int) -> None:
        if count > max_count:
            raise self.error(f"may have at most {max_count} entries", "TOO_LARGE")

    def _of_type(self, kind: type[T], wording: str, default: T) -> T:
        if self.raw is None:
            return default
        if not isinstance(self.raw, kind):
            raise self.error(f"must be {wording}")
        return self.raw


def read_document(path: Path) -> JsonValue:
    return _parse(read_text(path, limits.ITEM), path)


def parse_document(data: bytes, path: Path) -> JsonValue:
    """Parses a file of a pack. As in the game, bytes that are not UTF-8 do no harm."""
    return _parse(data.decode("utf-8-sig", "replace"), path)


def _parse(text: str, path: Path) -> JsonValue:
    if text.startswith("<lz>"):
        raise Error(
            "PACKED_MODEL",
            f"{quoted(path)} is packed, as Blockbench's backups are; "
            "open it in Blockbench and save it again",
        )
    raw = parse_json(text, path, limits.ITEM, "BAD_JSON")
    if not isinstance(raw, dict):
        raise JsonValue(None, path).error("must be an object")
    return JsonValue(raw, path)
