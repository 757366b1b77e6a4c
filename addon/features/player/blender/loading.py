"""Loads models and armour from the files and packs that a call names."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from ....blender.context.paths import absolute
from ....core.report import Report
from ..format.armour import Outfit, read_outfit
from ..format.items.reading import read_item
from ..format.packs import open_packs
from ..options import NO_CLIP, ArmourOptions, MobOptions
from .holding import make_item
from .mobs import import_mob
from .packs import item_source, pack_paths


def build_model(
    item: str | os.PathLike[str],
    packs: object,
    slot: str,
    report: Report,
    options: MobOptions | None = None,
) -> Any:
    """Builds a model with its clips, and returns its root. Without `options`, no clip plays."""
    source, options = item_source(item), options or MobOptions(clip=NO_CLIP)
    if isinstance(source, Path) and (mob := import_mob(source, options, report)):
        return mob
    with open_packs(pack_paths(packs, report), report) as opened:
        model = read_item(source, report, packs=opened, slot=slot)
    return make_item(model, report)


def load_outfit(options: ArmourOptions, packs: object, report: Report) -> Outfit:
    files: dict[str, Any] = {name: absolute(path) for name, path in options.files.items()}
    with open_packs(pack_paths(packs, report) if options.pieces else [], report) as opened:
        return read_outfit(replace(options, **files), opened, report)
