"""Turns armour sheets into a model on a player's joints."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ....core.report import Report
from ....snapshot import Attribute, Domain, Mesh
from ..options import ArmourOptions
from . import anatomy
from .armour_sheets import read_sheets
from .items.reading import read_item
from .model import Joint, Model, Part, Picture, assemble, pixel_material
from .packs import Packs
from .player import OUTER_ALPHA_CUTOFF, SkinBox, limb_mesh

CAPE_SHIFT = 1.1  # pixels by which a chestplate moves the cape back

_UV_SIZE = 64, 32
_RANK_STEP = 0.01  # pixels by which a limb's box grows to win a shared plane
# For each slot, its object's name and its boxes: the limb, the layer of its UVs, and the inflation.
_SHAPES = {
    "head": ("helmet", (("head", 0, 1.0), ("head", 1, 1.5))),
    "chest": ("chestplate", (("body", 0, 1.0), ("right_arm", 0, 1.0), ("left_arm", 0, 1.0))),
    "legs": ("leggings", (("body", 0, 0.5), ("right_leg", 0, 0.4), ("left_leg", 0, 0.4))),
    "feet": ("boots", (("right_leg", 0, 0.9), ("left_leg", 0, 0.9))),
}


class Outfit(NamedTuple):
    sheets: dict[str, Picture]  # for each slot that has armour
    hat: Model | None  # what is on the head, if that is no armour; its grip "head" places it


def read_outfit(options: ArmourOptions, packs: Packs, report: Report) -> Outfit:
    """Reads all that the options name, with the dye and the trim painted on."""
    sheets = read_sheets(options, packs, report)
    if options.head is None or "head" in sheets:
        return Outfit(sheets, None)
    item = options.files.get("head", options.head)
    return Outfit(sheets, read_item(item, report, packs=packs, slot="head"))


def armour_model(sheets: Mapping[str, Picture], joints: Sequence[Joint]) -> Model:
    """Builds a part for each slot, in order, weighted to the player's joints."""
    pictures = list(dict.fromkeys(sheets.values()))
    materials = [
        pixel_material(picture.name, index, double_sided=True, holes_below=OUTER_ALPHA_CUTOFF)
        for index, picture in enumerate(pictures)
    ]
    parts = [
        Part(_piece_mesh(slot, joints), (pictures.index(sheet),)) for slot, sheet in sheets.items()
    ]
    return assemble("Armour", joints, parts, materials, pictures)


def _piece_mesh(slot: str, joints: Sequence[Joint]) -> Mesh:
    name, boxes = _SHAPES[slot]
    limbs = {limb.name: limb for limb in anatomy.limbs(slim=False)}  # on slim players too
    meshes = []
    for limb_name, layer, inflation in boxes:
        limb = limbs[limb_name]
        uv_origin = limbs[limb_name.replace("left", "right")].uv_origins[layer]
        inflation += limb.rank * _RANK_STEP
        box = SkinBox(limb.low, limb.high, inflation, uv_origin, "left" in limb_name, _UV_SIZE)
        meshes.append(limb_mesh(name, box, limb, joints))
    return _joined(meshes)


def _joined(meshes: Sequence[Mesh]) -> Mesh:
    """Joins weighted meshes of quads."""
    firsts = np.cumsum([0] + [len(mesh.positions) for mesh in meshes[:-1]]).tolist()
    pairs = zip(meshes, firsts, strict=True)
    corners = np.concatenate([mesh.corner_vertices + first for mesh, first in pairs])
    return Mesh(
        meshes[0].name,
        np.concatenate([mesh.positions for mesh in meshes]),
        corners,
        np.arange(0, len(corners) + 1, 4, dtype=np.uint32),
        uv_sets=(Attribute(np.concatenate([m.uv_sets[0].values for m in meshes]), Domain.CORNER),),
        bones=np.concatenate([np.asarray(mesh.bones) for mesh in meshes]),
        weights=np.concatenate([np.asarray(mesh.weights) for mesh in meshes]),
    )
