"""Reads an item of any kind: a file, or an id of the packs."""

import re
from pathlib import Path

from .....core.report import Report
from ...options import ITEM_SUFFIXES, NO_CLIP, MobOptions
from ..document import JsonValue
from ..held import is_item_id
from ..mobs.reading import read_mob, read_model_json
from ..model import Model
from ..packs import Packs
from .assets import Assets
from .bbmodel import project_model, read_bbmodel
from .blockstates import parse_state, read_blockstate
from .definitions import read_definition
from .ids import find_item
from .java import Shown, build_models
from .kinds import kind_of, unknown_file
from .parents import CODED_PARENT
from .special import special_model
from .sprite import read_sprite
from .tints import tints_by_name

_IN_ASSETS = re.compile(r".*/assets/([^/]+)/(?:models|blockstates)/(.+)\.json")


def read_item(
    item: Path | str, report: Report, *, packs: Packs | None = None, slot: str = "right"
) -> Model:
    """Reads a file or an id. `slot` is "right", "left" or "head": an item may differ in each."""
    packs = packs or Packs()
    if isinstance(item, str) and is_item_id(item):
        name, bracket, state = item.partition("[")
        name, root = find_item(name, bool(bracket), packs, report)
        assets = Assets(packs, root.file, report, is_loose=False)
        return _read_java(root, name, state.removesuffix("]").lower(), assets, slot)
    path = Path(item)
    suffix = path.suffix.lower()
    if suffix not in ITEM_SUFFIXES:
        raise unknown_file(path)
    if suffix != ".json":
        return (read_sprite if suffix == ".png" else read_bbmodel)(path, report)
    root = read_model_json(path)
    kind = kind_of(root)
    if kind == "project":
        return project_model(root, report)
    if kind == "geometry" and (mob := read_mob(path, MobOptions(clip=NO_CLIP), 1, report)):
        return mob.model
    place = _IN_ASSETS.fullmatch(path.absolute().as_posix())
    name = ":".join(place.groups()) if place else ""
    return _read_java(root, name, "", Assets(packs, path, report, is_loose=True), slot)


def _read_java(root: JsonValue, name: str, state: str, assets: Assets, slot: str) -> Model:
    kind = kind_of(root)
    if kind == "definition":
        return build_models(read_definition(root, slot, assets), assets, slot)
    tints = tints_by_name(name, assets)
    if kind == "blockstate":
        return build_models(read_blockstate(root, parse_state(state), tints, assets), assets, None)
    shown = Shown(assets.chain(root), tints)
    if shown.descends_from(CODED_PARENT) and not shown.elements:
        shape = special_model("shield" if "shield" in root.file.stem else "", assets)
        shown = Shown([shape, *shown.chain])
    return build_models([shown], assets, None)
