"""Items as snapshots: Blockbench projects, Java model JSON and sprites."""

from pathlib import Path

from .....core.report import Error, Report, quoted
from ...options import ITEM_SUFFIXES
from ..model import Model
from .bbmodel import read_bbmodel, skin_of_project
from .java import read_java_model
from .sprite import read_sprite

__all__ = ["read_item", "skin_of_project"]

_READERS = dict(zip(ITEM_SUFFIXES, (read_bbmodel, read_java_model, read_sprite), strict=True))


def read_item(path: Path, report: Report) -> Model:
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        raise Error(
            "UNKNOWN_FORMAT",
            f"{quoted(path)} is not an item; name a file that ends in {', '.join(ITEM_SUFFIXES)}",
        )
    return reader(path, report)
