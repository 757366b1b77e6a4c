"""Godot's text scenes, in the syntax of Godot 3, which Godot 4 reads too."""

from typing import NamedTuple, TypeAlias

from ....core.names import one_line


class Call(NamedTuple):
    """A constructor in a scene file, such as Color(1, 1, 1, 1) or ExtResource(2)."""

    name: str
    arguments: tuple[float, ...]


Value: TypeAlias = bool | float | str | Call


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
        steps = len(self._external) + len(self._internal) + 1
        head = _section("gd_scene", {"load_steps": steps, "format": 2}, {})
        external = "".join(
            _section("ext_resource", {"path": path, "type": kind, "id": number}, {})
            for (path, kind), number in self._external.items()
        )
        return "\n".join([head, external, *self._internal, *self._nodes]).encode()


def _section(tag: str, fields: dict[str, Value], properties: dict[str, Value]) -> str:
    head = " ".join(f"{key}={_text(value)}" for key, value in fields.items())
    lines = "".join(f"{key} = {_text(value)}\n" for key, value in properties.items())
    return f"[{tag} {head}]\n{lines}"


def _text(value: Value) -> str:
    if isinstance(value, Call):
        return f"{value.name}( {', '.join(map(_text, value.arguments))} )"
    if isinstance(value, str):
        return '"' + one_line(value).replace("\\", "\\\\").replace('"', '\\"') + '"'
    return str(round(value, 6) if isinstance(value, float) else value).lower()
