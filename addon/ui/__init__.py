"""Blender's side of the add-on: operators, menu entries and the command line."""

import tomllib
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from typing import Any

import bpy

from .. import _native
from ..features import EXPORTERS, FEATURES
from . import export_again, messages, saved_settings
from .export import export_classes

_undo = ExitStack()  # takes back all that register() did, last first


def register() -> None:
    _check_native_version()
    modules: list[Any] = [saved_settings, messages, export_again]
    modules += [import_module(feature.ui) for feature in FEATURES if feature.ui]
    dialogs = [exporter for exporter in EXPORTERS if exporter.suffix]
    classes = [cls for exporter in dialogs for cls in export_classes(exporter)]
    with ExitStack() as stack:
        for cls in (*classes, *(cls for module in modules for cls in module.CLASSES)):
            bpy.utils.register_class(cls)
            stack.callback(bpy.utils.unregister_class, cls)
        import_menu: dict[str, str] = {}
        for module in modules:
            import_menu |= getattr(module, "IMPORT_MENU", {})
            if hasattr(module, "add_properties"):
                module.add_properties(stack)
        export_menu = {exporter.operator: exporter.label for exporter in dialogs}
        export_menu["meshport.export_again"] = "Export Again (Meshport)"
        _extend_menu(stack, bpy.types.TOPBAR_MT_file_export, export_menu)
        _extend_menu(stack, bpy.types.TOPBAR_MT_file_import, import_menu)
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
    from ..cli import main  # not needed until Blender is started with --command meshport

    return main(arguments, inside_blender=True)


def _check_native_version() -> None:
    """Refuses to run new Python on the old C module, which an upgrade cannot unload."""
    manifest = Path(__file__).parent.parent / "blender_manifest.toml"
    if (
        manifest.is_file()
        and tomllib.loads(manifest.read_text("utf-8"))["version"] != _native.VERSION
    ):
        raise RuntimeError(
            f"Meshport {_native.VERSION} is still loaded; restart Blender to upgrade"
        )
