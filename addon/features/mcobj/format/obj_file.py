"""Reads an OBJ file's geometry into the meshes of a snapshot."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

from .... import _native
from ....core.arrays import F32, I32, U8, U32
from ....core.files import decode_text
from ....core.names import valid_text
from ....core.parallel import in_order
from ....core.report import Error, Progress, Report, Steps, faults_of, quoted
from ....snapshot import Attribute, Domain, Mesh
from .obj_curves import read_curves
from .obj_lines import line_chunks
from .problems import checked_name, flaw_error, warn_of_flaws

Part = tuple[Mesh, tuple[int | None, ...]]  # with each slot's index in ObjFile.material_names

_MAX_SLOTS = 32767
_BLOCK_SHARE = 0.25  # plants and merged faces are the rest of a world
_NO_RUNS = np.zeros(0, np.uint32), np.zeros(0, np.int32)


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
        self.curves, curve_lines = read_curves(path) if file.unknown_lines else ([], 0)
        self.is_made_of_blocks = file.block_share >= _BLOCK_SHARE
        if not len(file.run_materials):
            self.refuse_damage()
            if not len(self.positions((0, 0, 0))):
                cure = "it is empty, or is no OBJ file in UTF-8"
                raise Error("BAD_FILE", f"{quoted(path)} has no faces and no vertices; {cure}")
        warn_of_flaws(path, file, report)
        self.bounds = file.bounds
        self._names = [_name(name) for name in file.names]
        self.libraries = list(dict.fromkeys(map(_name, file.libraries)))
        used = [index for index in np.unique(file.run_materials).tolist() if index >= 0]
        self.material_names = [self._names[index] for index in used]
        self._materials = {index: place for place, index in enumerate(used)}
        report.stats["coincident_faces"] = file.coincident_faces
        if skipped := file.unknown_lines - curve_lines:
            where = "" if curve_lines else f", from line {file.first_unknown_line},"
            report.warn(
                "UNKNOWN_LINES",
                f"{quoted(path)}: {skipped} lines{where} are no whole faces or B-spline curves; "
                "faces of two corners became edges, and surfaces and the rest were skipped",
                skipped,
            )

    def refuse_damage(self) -> None:
        """Raises an error if a face, an edge or a coordinate could not be read."""
        if self._file.shape_flaws.count:
            raise flaw_error(self._path, self._file.shape_flaws)

    def positions(self, shift: Sequence[float]) -> F32:
        """Returns all of the file's vertices, used or not."""
        return self._mesh("", *_NO_RUNS, shift, False).positions

    def likeliest_split(self, names: Collection[str]) -> str:
        """Returns the split that gives parts with names most like these."""

        def likeness(split: str) -> float:
            own = {name for name, _ in self._runs_of_parts(split)}
            return len(own.intersection(names)) / len(own.union(names))

        return max(("object", "group", "material", "none"), key=likeness)

    def group_count(self) -> int:
        """Counts the pairs of an object and a group. One object without groups counts as none."""
        groups = self._file.run_groups
        pairs = len(np.unique(self._file.run_objects.astype(np.int64) * 2**32 + groups))
        return pairs if pairs > 1 or (groups >= 0).any() else 0

    def parts(self, split: str, shift: Sequence[float], drop_coincident: bool) -> list[Part]:
        """Splits the file into meshes. `shift` is added to its coordinates in double precision."""
        parts: list[Part] = []
        run_materials = self._file.run_materials
        for written, runs in self._runs_of_parts(split):
            name = checked_name(written, self._path, self._report)
            materials, slots = _numbered(run_materials.take(runs))
            if len(materials) > _MAX_SLOTS:
                cause = f"{len(materials)} materials, and Blender allows {_MAX_SLOTS}"
                raise Error("OUT_OF_RANGE", f"{quoted(name)} has {cause}; split it by material")
            mesh = self._mesh(name, runs, slots, shift, drop_coincident)
            if len(mesh.positions):
                parts.append((mesh, tuple(map(self._materials.get, materials))))
        if not parts and not self.curves:  # a cloud of points
            parts.append((self._mesh(valid_text(self._path.stem), *_NO_RUNS, shift, False), ()))
        self._report.stats["vertices"] = sum(len(mesh.positions) for mesh, _ in parts)
        self._report.stats["faces"] = sum(mesh.face_count for mesh, _ in parts)
        return parts

    def _runs_of_parts(self, split: str) -> Iterator[tuple[str, U32]]:
        """Yields each part's name and runs."""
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
        of_runs = np.full(len(file.run_objects), -1)
        for column in reversed(name_columns):
            of_runs = np.where(column >= 0, column, of_runs)
        names = [*self._names, valid_text(self._path.stem)]  # the last is for -1
        for runs in equal_rows(np.column_stack(keys)):
            yield names[of_runs[runs[0]]], runs

    def _mesh(self, name: str, runs: U32, slots: I32, shift: Sequence[float], drop: bool) -> Mesh:
        with faults_of(self._path):
            part = _native.obj_gather(self._file.handle, runs, slots, tuple(shift), drop)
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
            normals=next(iter(_floats(part.normals, 3, Domain.CORNER)), None),
            uv_sets=_floats(part.uvs, 2, Domain.CORNER),
            color_sets=_floats(part.colors, 4, Domain.POINT),
            color_names=("Color",) if len(part.colors) else (),
        )


def _floats(buffer: U8, width: int, domain: Domain) -> tuple[Attribute, ...]:
    return (Attribute(buffer.view(np.float32).reshape(-1, width), domain),) if len(buffer) else ()


def _numbered(values: I32) -> tuple[list[int], I32]:
    """Returns the distinct values in order, and the place of each value among them."""
    distinct = sorted(set(values.tolist()))  # np.unique takes ten times as long for a few
    return distinct, np.array(distinct, np.int32).searchsorted(values).astype(np.int32)


def _name(raw: bytes) -> str:
    return decode_text(raw.replace(b"\0", b""))


def equal_rows(keys: I32) -> list[U32]:
    """Returns the indices of each set of equal rows. The sets come in the order of the file."""
    if not len(keys):
        return []
    order = np.lexsort((np.arange(len(keys)), *keys.T)).astype(np.uint32)
    changes = np.flatnonzero(np.diff(keys[order], axis=0).any(axis=1)) + 1
    bounds = np.concatenate([[0], changes, [len(order)]])
    sets = np.column_stack([bounds[:-1], bounds[1:]])[np.argsort(order[bounds[:-1]])]
    return [order[start:end] for start, end in sets.tolist()]
