"""Reads an OBJ file, with its MTL, into a snapshot."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ....core.names import valid_text
from ....core.report import Error, Progress, Report, Steps, quoted, scale_progress
from ....snapshot import Node, Scene
from ..import_options import ObjImportOptions
from .block_types import has_block_types, with_block_types
from .import_placement import ImportedWorld, check_reach, plan_placement, read_world_info
from .mtl_file import read_materials
from .obj_file import read_obj
from .overlaps import with_overlaps_parted
from .vertex_colors import with_vertex_tints

_PARSING_SHARE = 0.7  # of the progress bar


class ImportedFile(NamedTuple):
    scene: Scene  # upright, but without the world's motion
    world: ImportedWorld | None  # None for a plain model


def read_world(
    path: Path, options: ObjImportOptions, earlier: Sequence[ImportedWorld], report: Report
) -> Steps[ImportedFile]:
    values, extras = read_world_info(path, report)
    file = yield from scale_progress(read_obj(path, report), 0.0, _PARSING_SHARE)
    check_reach(path, values, file.bounds)
    placement = plan_placement(values, file.bounds, earlier, may_move=options.move_near_origin)
    yield Progress(_PARSING_SHARE, "Making meshes")
    x, y, z = placement.shift.tolist()
    by_type = options.split in ("auto", "group") and has_block_types(values, file.group_count())
    split = "group" if by_type else "object" if options.split == "auto" else options.split
    parts = file.parts(split, (x, y, z), options.coincident_faces == "drop")
    if not parts:
        raise Error("BAD_FILE", f"{quoted(path)} holds no geometry; check that it is an OBJ file")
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
    if by_type:
        scene = with_block_types(scene)
    report.files += [image.source_path for image in images if image.source_path and image.on_disk]
    return ImportedFile(scene, ImportedWorld(header, placement.motion) if header else None)
