"""Blender's side of the add-on: operators, menu entries and the command line."""

import tomllib
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy

from .. import _native
from ..api import EXPORTERS
from . import gamecube
from .export import export_classes

_undo = ExitStack()  # takes back all that register() did, last first


def register() -> None:
    _check_native_version()
    with ExitStack() as stack:
        gamecube.add_properties(stack)
        exports = (cls for exporter in EXPORTERS for cls in export_classes(exporter))
        for cls in (*exports, *gamecube.CLASSES):
            bpy.utils.register_class(cls)
            stack.callback(bpy.utils.unregister_class, cls)
        menu: Any = bpy.types.TOPBAR_MT_file_export
        menu.append(_draw_export_menu)
        stack.callback(menu.remove, _draw_export_menu)
        command = bpy.utils.register_cli_command("meshport", _run_command)
        stack.callback(bpy.utils.unregister_cli_command, command)
        _undo.push(stack.pop_all())


def unregister() -> None:
    _undo.close()


def _draw_export_menu(menu: Any, _: bpy.types.Context) -> None:
    for exporter in EXPORTERS:
        menu.layout.operator(f"meshport.{exporter.function}", text=exporter.label)


def _run_command(arguments: list[str]) -> int:
    from ..cli import main

    return main(arguments, inside_blender=True)


def _check_native_version() -> None:
    """Upgrading loads the new Python, but a C module cannot be unloaded."""
    manifest = Path(__file__).parent.parent / "blender_manifest.toml"
    if (
        manifest.is_file()
        and tomllib.loads(manifest.read_text("utf-8"))["version"] != _native.VERSION
    ):
        raise RuntimeError(
            f"Meshport {_native.VERSION} is still loaded; restart Blender to upgrade"
        )
