"""Reads an OBJ file's geometry into the meshes of a snapshot."""

from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

from .... import _native
from ....core.arrays import I32, U8, U32
from ....core.files import decode_text
from ....core.names import valid_text
from ....core.parallel import in_order
from ....core.report import Error, Progress, Report, Steps, faults_of, quoted
from ....snapshot import Attribute, Domain, Mesh
from .obj_lines import line_chunks
from .problems import checked_name

Part = tuple[Mesh, tuple[int | None, ...]]  # with each slot's index in ObjFile.material_names

_MAX_SLOTS = 32767


def read_obj(path: Path, report: Report) -> Steps["ObjFile"]:
    chunks = []
    calls = (partial(_parse, *chunk) for chunk in line_chunks(path))
    with closing(in_order(calls)) as results:
        for chunk, is_sound, share in results:
            chunks.append(chunk)
            if not is_sound:
                break
            yield Progress(share, "Reading geometry")
    return ObjFile(path, tuple(chunks), report)


def _parse(lines: bytes, share: float) -> "tuple[_native.ObjChunk, bool, float]":
    return *_native.obj_parse(lines), share


class ObjFile:
    """A parsed OBJ. Its faces lie in runs: neighbours with the same object, group and material."""

    def __init__(self, path: Path, chunks: "tuple[_native.ObjChunk, ...]", report: Report) -> None:
        self._path = path
        self._report = report
        with faults_of(path):
            self._file = file = _native.obj_join(chunks)
        if not len(file.run_materials):
            cure = "it is empty, holds only points or curves, or is no OBJ file in UTF-8"
            raise Error("BAD_FILE", f"{quoted(path)} has no faces; {cure}")
        self.bounds = file.bounds
        self._names = [_name(name) for name in file.names]
        self.libraries = list(dict.fromkeys(map(_name, file.libraries)))
        used = [index for index in np.unique(file.run_materials).tolist() if index >= 0]
        self.material_names = [self._names[index] for index in used]
        self._materials = {index: place for place, index in enumerate(used)}
        report.stats["coincident_faces"] = file.coincident_faces
        if file.unknown_lines:
            report.warn(
                "UNKNOWN_LINES",
                f"{quoted(path)}: {file.unknown_lines} lines, from line {file.first_unknown_line}, "
                "are no whole faces; those of two corners became edges, and curves, points and "
                "the rest were skipped",
                file.unknown_lines,
            )

    def group_count(self) -> int:
        """Counts the pairs of an object and a group. One object without groups counts as none."""
        groups = self._file.run_groups
        pairs = len(np.unique(self._file.run_objects.astype(np.int64) * 2**32 + groups))
        return pairs if pairs > 1 or groups[0] >= 0 else 0

    def parts(self, split: str, shift: Sequence[float], drop_coincident: bool) -> list[Part]:
        """Splits the file into meshes. `shift` is added to its coordinates in double precision."""
        file = self._file
        # The columns that tell parts apart, and those that may give a part its name.
        keys, name_columns = {
            "object": ([file.run_objects], [file.run_object_names]),
            "group": (
                [file.run_objects, file.run_groups],
                [file.run_groups, file.run_object_names],
            ),
            "material": ([file.run_materials], [file.run_materials]),
            "none": ([np.zeros_like(file.run_objects)], []),
        }[split]
        parts = []
        for runs in _equal_rows(np.column_stack(keys)):
            names = (
                self._names[column[runs[0]]] for column in name_columns if column[runs[0]] >= 0
            )
            name = checked_name(next(names, valid_text(self._path.stem)), self._path, self._report)
            materials, slots = np.unique(file.run_materials[runs], return_inverse=True)
            if len(materials) > _MAX_SLOTS:
                cause = f"{len(materials)} materials, and Blender allows {_MAX_SLOTS}"
                raise Error("OUT_OF_RANGE", f"{quoted(name)} has {cause}; split it by material")
            mesh = self._mesh(name, runs, slots.astype(np.int32), shift, drop_coincident)
            if len(mesh.positions):
                parts.append((mesh, tuple(map(self._materials.get, materials.tolist()))))
        self._report.stats["vertices"] = sum(len(mesh.positions) for mesh, _ in parts)
        self._report.stats["faces"] = sum(mesh.face_count for mesh, _ in parts)
        return parts

    def _mesh(self, name: str, runs: U32, slots: I32, shift: Sequence[float], drop: bool) -> Mesh:
        with faults_of(self._path):
            part = _native.obj_gather(self._file.handle, runs, slots, tuple(shift), drop)

        def floats(buffer: U8, width: int, domain: Domain) -> tuple[Attribute, ...]:
            values = buffer.view(np.float32).reshape(-1, width)
            return (Attribute(values, domain),) if len(values) else ()

        edges = part.loose_edges
        return Mesh(
            name,
            part.positions.view(np.float32).reshape(-1, 3),
            part.corner_vertices.view(np.int32),
            part.face_starts.view(np.uint32),
            face_slots=part.face_slots.view(np.int32) if len(part.face_slots) else None,
            face_smoothing=part.face_smoothing.view(np.int32) if len(part.face_smoothing) else None,
            smooth=part.smooth,
            loose_edges=edges.view(np.int32).reshape(-1, 2) if len(edges) else None,
            normals=next(iter(floats(part.normals, 3, Domain.CORNER)), None),
            uv_sets=floats(part.uvs, 2, Domain.CORNER),
            color_sets=floats(part.colors, 4, Domain.POINT),
            color_names=("Color",) if len(part.colors) else (),
        )


def _name(raw: bytes) -> str:
    return decode_text(raw.replace(b"\0", b""))


def _equal_rows(keys: I32) -> list[U32]:
    """Returns the indices of each set of equal rows. The sets come in the order of the file."""
    order = np.lexsort((np.arange(len(keys)), *keys.T)).astype(np.uint32)
    changes = np.flatnonzero(np.diff(keys[order], axis=0).any(axis=1)) + 1
    return sorted(np.split(order, changes), key=lambda rows: int(rows[0]))
