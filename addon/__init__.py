"""Meshport gets game assets out of Blender. This module loads without Blender."""

from ._native import VERSION
from .api import convert_texture, export_obj, export_scene, export_vmd, read_header
from .formats.mcobj.header import Header
from .report import Error, Report

__version__ = VERSION

__all__ = [
    "Error",
    "Header",
    "Report",
    "convert_texture",
    "export_obj",
    "export_scene",
    "export_vmd",
    "read_header",
    "register",
    "unregister",
]


def register() -> None:
    from . import ui

    ui.register()


def unregister() -> None:
    from . import ui

    ui.unregister()
