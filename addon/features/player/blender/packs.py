"""The resource packs that a call names, or else those in the add-on's preferences."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import bpy

from ....blender.context.paths import absolute
from ....core.report import Error, Report, listed
from ..format.held import is_item_id

ADDON = __name__.partition(".features.")[0]


def preferences() -> Any:
    """Returns the add-on's preferences, or None where it is only imported and not enabled."""
    addon: Any = bpy.context.preferences.addons.get(ADDON)
    return addon.preferences if addon else None


def pack_paths(packs: object, report: Report | None = None) -> list[Path]:
    """Resolves a `packs` argument, the lowest pack first. None stands for the preferences' list."""
    if packs is None:
        rows = reversed(preferences().packs) if preferences() else ()
        chosen = [absolute(row.path) for row in rows if row.enabled and row.path]
        gone = [path for path in chosen if not os.path.exists(path)]  # noqa: PTH110  (never raises)
        if gone and report:
            cure = "correct them in the add-on's preferences, or remove them there"
            report.warn("BAD_PACK", f"These packs no longer exist: {listed(gone)}; {cure}")
        return [path for path in chosen if path not in gone]
    paths: list[Any] = (
        list(packs) if isinstance(packs, Iterable) and not isinstance(packs, str) else [packs]
    )
    if not all(isinstance(path, str | os.PathLike) and os.fspath(path) for path in paths):
        raise Error("BAD_OPTION", "packs must be a list of paths to jars, zips or folders")
    return [absolute(path) for path in paths]


def item_source(item: str | os.PathLike[str]) -> Path | str:
    """Returns an item's id as it is, and a file's path as an absolute one."""
    return item if isinstance(item, str) and is_item_id(item) else absolute(item)
