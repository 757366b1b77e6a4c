"""One OBJ file, with its MTL, to one snapshot."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ....core.names import valid_text
from ....core.report import Error, Progress, Report, Steps, quoted, scale_progress
from ....snapshot import Node, Scene
from ..import_options import ObjImportOptions
from .import_placement import ImportedWorld, check_reach, describe, plan_arrival
from .mtl_file import read_materials
from .obj_file import read_obj

_PARSING_SHARE = 0.7  # of the progress bar


class Imported(NamedTuple):
    scene: Scene  # upright, but without the world's motion
    world: ImportedWorld | None  # None for a plain model


def read_world(
    path: Path, options: ObjImportOptions, earlier: Sequence[ImportedWorld], report: Report
) -> Steps[Imported]:
    values, extras = describe(path, report)
    file = yield from scale_progress(read_obj(path, report), 0.0, _PARSING_SHARE)
    check_reach(path, values, file.bounds)
    arrival = plan_arrival(values, file.bounds, earlier, may_move=options.move_near_origin)
    yield Progress(_PARSING_SHARE, "Making meshes")
    x, y, z = arrival.shift.tolist()
    parts = file.parts(options.split, (x, y, z), options.coincident_faces == "drop")
    if not parts:
        raise Error("BAD_FILE", f"{quoted(path)} holds no geometry; check that it is an OBJ file")
    turn = arrival.turn
    scene = Scene(
        name=valid_text(path.stem),
        nodes=tuple(Node(mesh.name, turn, i, slots) for i, (mesh, slots) in enumerate(parts)),
        meshes=tuple(mesh for mesh, _ in parts),
    )
    header = arrival.header(scene, extras)
    report.files.append(path)
    materials, images = read_materials(path, file.libraries, file.material_names, report)
    if arrival.moved.any():
        report.warn(
            "WORLD_MOVED",
            f"{quoted(path.name)} was moved by {tuple((arrival.moved + 0.0).tolist())} blocks, to "
            "lie near the origin or in line with its world; export_offset records that",
        )
    scene = replace(scene, materials=materials, images=images)
    report.files += scene.source_files()
    return Imported(scene, ImportedWorld(header, arrival.motion) if header else None)
