"""Reads an OBJ file, with its MTL, into a snapshot."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ....core.arrays import F32, F64
from ....core.names import valid_text
from ....core.report import Progress, Report, Steps, quoted, scale_progress
from ....snapshot import Node, Scene
from ..import_options import ObjImportOptions
from .block_types import has_block_types, with_block_types
from .chunks import cut_into_chunks
from .header import Header
from .import_placement import (
    ImportedWorld,
    ImportPlacement,
    check_reach,
    plan_placement,
    read_world_info,
)
from .mtl_file import read_materials
from .obj_curves import Curve
from .obj_file import read_obj
from .overlaps import with_overlaps_parted
from .reframing import reframed
from .vertex_colors import with_vertex_tints
from .world import blocks_to_scene

_PARSING_SHARE = 0.7  # of the progress bar


class ImportedFile(NamedTuple):
    scene: Scene  # upright, but without the world's motion
    world: ImportedWorld | None  # None for a plain model
    split: str  # as it was done, and so never "auto"
    turn: F64  # makes the file's coordinates upright
    curves: list[Curve]
    curve_positions: F32  # all of the file's vertices, if it has curves


class Replaced(NamedTuple):
    """What the reading needs to know of the import that a file replaces."""

    header: Header | None
    split: str | None  # None if it was not recorded
    names: Collection[str]  # of its parts


def read_world(
    path: Path,
    options: ObjImportOptions,
    earlier: Sequence[ImportedWorld],
    report: Report,
    replaced: Replaced | None = None,
) -> Steps[ImportedFile]:
    values, extras = read_world_info(path, report)
    file = yield from scale_progress(read_obj(path, report), 0.0, _PARSING_SHARE)
    if replaced:
        file.refuse_damage()  # a half-written file must not cost the artist any objects
    if values or file.is_made_of_blocks:
        check_reach(path, values, file.bounds)
        may_move = options.move_near_origin and not replaced
        placement = plan_placement(values, file.bounds, earlier, may_move=may_move)
    else:
        placement = ImportPlacement({}, np.zeros(3), np.zeros(3), np.eye(4))
    if replaced and replaced.header is None:  # a plain model's meshes hold the file's numbers
        placement = ImportPlacement(values, np.zeros(3), np.zeros(3), np.eye(4))
    yield Progress(_PARSING_SHARE, "Making meshes")
    x, y, z = placement.shift.tolist()
    split = options.split
    if replaced and split == "auto":
        split = replaced.split or file.likeliest_split(replaced.names)
    by_type = split in ("auto", "group") and has_block_types(values, file.group_count())
    split = "group" if by_type else "object" if split == "auto" else split
    drop = options.coincident_faces == "drop"
    parts = file.parts("none" if split == "chunk" else split, (x, y, z), drop)
    turn = placement.turn
    scene = Scene(
        name=valid_text(path.stem),
        nodes=tuple(Node(mesh.name, turn, i, slots) for i, (mesh, slots) in enumerate(parts)),
        meshes=tuple(mesh for mesh, _ in parts),
    )
    header = placement.header(scene, extras)
    report.files.append(path)
    exporter = header.exporter if header else None
    materials, images = read_materials(path, file.libraries, file.material_names, report, exporter)
    if placement.moved.any():
        report.warn(
            "WORLD_MOVED",
            f"{quoted(path.name)} was moved by {tuple((placement.moved + 0.0).tolist())} blocks, "
            "to lie near the origin or in line with its world; export_offset records that",
        )
    scene = with_vertex_tints(replace(scene, materials=materials, images=images))
    if header:
        scene = with_overlaps_parted(scene, header.block_scale, report)
    if header and replaced and replaced.header:
        scene, header = reframed(scene, header, replaced.header)
    if split == "chunk":
        to_file = blocks_to_scene(header, np.eye(4)) if header else np.eye(4)
        scene = cut_into_chunks(scene, np.linalg.inv(to_file))
        report.stats["vertices"] = sum(len(mesh.positions) for mesh in scene.meshes)
    if by_type:
        scene = with_block_types(scene)
    report.files += [image.source_path for image in images if image.source_path and image.on_disk]
    world = ImportedWorld(header, placement.motion) if header else None
    positions = file.positions((x, y, z)) if file.curves else np.zeros((0, 3), np.float32)
    return ImportedFile(scene, world, split, turn, file.curves, positions)
