"""Blender's side of the add-on: operators, menu entries and the command line."""

import tomllib
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy

from .. import _native
from ..features import EXPORTERS
from ..features.gamecube import ui
from ..features.mcobj import ui
from ..features.pivot.ui import bake, rigging, wind
from ..features.player.ui import operators
from . import export_again, messages, saved_settings, sidebar
from .export import export_classes

# Panels show in this order.
_MODULES = memory, messages, again, gamecube, obj_import, player, sidebar, foliage, pivot, wind
_CLASSES = [cls for module in _MODULES for cls in module.CLASSES]

_undo = ExitStack()  # takes back all that register() did, last first


def register() -> None:
    _check_native_version()
    with ExitStack() as stack:
        ui.add_properties(stack)
        exports = (cls for exporter in EXPORTERS for cls in export_classes(exporter))
        for cls in (*exports, *_CLASSES):
            bpy.utils.register_class(cls)
            stack.callback(bpy.utils.unregister_class, cls)
        saved_settings.add_properties(stack)
        bake.add_properties(stack)
        exporters = {f"meshport.{exporter.function}": exporter.label for exporter in EXPORTERS}
        exporters["meshport.export_again"] = "Export Again (Meshport)"
        _extend_menu(stack, bpy.types.TOPBAR_MT_file_export, exporters)
        importers = ui.IMPORT_MENU | operators.IMPORT_MENU
        _extend_menu(stack, bpy.types.TOPBAR_MT_file_import, importers)
        command = bpy.utils.register_cli_command("meshport", _run_command)
        stack.callback(bpy.utils.unregister_cli_command, command)
        _undo.push(stack.pop_all())


def unregister() -> None:
    _undo.close()


def _extend_menu(stack: ExitStack, menu: Any, labels: dict[str, str]) -> None:
    def draw(self: Any, _: bpy.types.Context) -> None:
        for operator, label in labels.items():
            self.layout.operator(operator, text=label)

    menu.append(draw)
    stack.callback(menu.remove, draw)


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
