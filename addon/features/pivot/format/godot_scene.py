"""Godot's text scenes and resources, in the syntax of Godot 3, which Godot 4 reads too."""

import base64
from typing import NamedTuple, TypeAlias

from ....core.names import one_line


class Call(NamedTuple):
    """A constructor in a scene file, such as Color(1, 1, 1, 1) or ExtResource(2)."""

    name: str
    arguments: tuple[float, ...]


Value: TypeAlias = bool | float | str | bytes | Call | list["Value"] | dict[str, "Value"]


class SceneFile:
    def __init__(self) -> None:
        self._external: dict[tuple[str, str], int] = {}
        self._internal: list[str] = []
        self._nodes: list[str] = []

    def external(self, path: str, kind: str) -> Call:
        """Refers to a file. `path` is relative to the scene, so the folder can move."""
        number = self._external.setdefault((path, kind), len(self._external) + 1)
        return Call("ExtResource", (number,))

    def internal(self, kind: str, properties: dict[str, Value]) -> Call:
        number = len(self._internal) + 1
        self._internal.append(_section("sub_resource", {"type": kind, "id": number}, properties))
        return Call("SubResource", (number,))

    def node(self, fields: dict[str, Value], properties: dict[str, Value]) -> None:
        self._nodes.append(_section("node", fields, properties))

    def to_bytes(self) -> bytes:
        return self._file("gd_scene", {}, self._nodes)

    def to_resource(self, kind: str, properties: dict[str, Value]) -> bytes:
        """Returns a .tres file, which has one resource in place of nodes."""
        return self._file("gd_resource", {"type": kind}, [_section("resource", {}, properties)])

    def _file(self, tag: str, fields: dict[str, Value], body: list[str]) -> bytes:
        steps = len(self._external) + len(self._internal) + 1
        head = _section(tag, fields | {"load_steps": steps, "format": 2}, {})
        external = "".join(
            _section("ext_resource", {"path": path, "type": kind, "id": number}, {})
            for (path, kind), number in self._external.items()
        )
        return "\n".join([head, external, *self._internal, *body]).encode()


def _section(tag: str, fields: dict[str, Value], properties: dict[str, Value]) -> str:
    head = "".join(f" {key}={_text(value)}" for key, value in fields.items())
    lines = "".join(f"{key} = {_text(value)}\n" for key, value in properties.items())
    return f"[{tag}{head}]\n{lines}"


def _text(value: Value) -> str:
    if isinstance(value, Call):
        return f"{value.name}( {', '.join(map(_text, value.arguments))} )"
    if isinstance(value, bytes):  # from Godot 4.3
        return f'PackedByteArray("{base64.b64encode(value).decode()}")'
    if isinstance(value, list):
        return f"[{', '.join(map(_text, value))}]"
    if isinstance(value, dict):
        entries = ",\n".join(f"{_text(key)}: {_text(each)}" for key, each in value.items())
        return f"{{\n{entries}\n}}"
    if isinstance(value, str):
        return '"' + one_line(value).replace("\\", "\\\\").replace('"', '\\"') + '"'
    return str(round(value, 6) if isinstance(value, float) else value).lower()
