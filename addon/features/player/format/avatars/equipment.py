"""Reads what an avatar wears and holds."""

from collections.abc import Sequence
from pathlib import Path

from .....core.report import Report
from ...options import ArmourOptions, AttachOptions
from ..armour import Outfit, read_outfit
from ..held import grip_slot
from ..items.reading import read_item
from ..model import Model
from ..packs import open_packs


def read_equipment(
    armour: ArmourOptions,
    held: Sequence[tuple[Path | str, AttachOptions]],
    pack_paths: Sequence[Path],
    report: Report,
) -> tuple[Outfit | None, list[tuple[Model, AttachOptions]]]:
    """Returns the armour, if there is any, and the model of each file or id in `held`."""
    with open_packs(pack_paths, report) as packs:
        outfit = read_outfit(armour, packs, report) if armour.pieces else None
        return outfit, [
            (read_item(item, report, packs=packs, slot=grip_slot(placing.bone)), placing)
            for item, placing in held
        ]
