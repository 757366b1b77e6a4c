"""Edits one line of a list option, which is stored as a single text.

This module must not import bpy. Blender 4.2 never releases a property's callbacks, and crashes on
exit if they refer to bpy.
"""

from typing import Any


def line_accessors(name: str, row: int) -> dict[str, Any]:
    def get(properties: Any) -> str:
        return "".join(getattr(properties, name).splitlines()[row : row + 1])

    def put(properties: Any, text: str) -> None:
        lines = getattr(properties, name).splitlines()
        lines[row : row + 1] = [text] if text else []
        setattr(properties, name, "\n".join(lines))

    return {"get": get, "set": put}
