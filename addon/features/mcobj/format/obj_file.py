"""An OBJ file's geometry, as meshes of a snapshot."""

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

Part = tuple[Mesh, tuple[int | None, ...]]  # with each slot's place in ObjFile.material_names

_OBJECT, _OBJECT_NAME, _GROUP, _MATERIAL = range(4)  # the first fields of mp_obj_run
# For each way to split: the fields that tell parts apart, and those that may name one.
_SPLITS = {
    "object": ([_OBJECT], [_OBJECT_NAME]),
    "group": ([_OBJECT, _GROUP], [_GROUP, _OBJECT_NAME]),
    "material": ([_MATERIAL], [_MATERIAL]),
    "none": ([], []),
}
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
    def __init__(self, path: Path, chunks: "tuple[_native.ObjChunk, ...]", report: Report) -> None:
        self._path = path
        self._report = report
        with faults_of(path):
            joined = _native.obj_join(chunks)
        self._handle, self._runs, self.bounds, names, libraries, coincident, unknown, line = joined
        if not len(self._runs):
            cure = "it is empty, holds only points or curves, or is no OBJ file"
            raise Error("BAD_FILE", f"{quoted(path)} has no faces; {cure}")
        self._names = [_name(name) for name in names]
        self.libraries = list(dict.fromkeys(map(_name, libraries)))
        used = [index for index in np.unique(self._runs[:, _MATERIAL]).tolist() if index >= 0]
        self.material_names = [self._names[index] for index in used]
        self._materials = {index: place for place, index in enumerate(used)}
        report.stats["coincident_faces"] = coincident
        if unknown:
            report.warn(
                "UNKNOWN_LINES",
                f"{quoted(path)}: {unknown} lines, from line {line}, are no whole faces; "
                "those of two corners became edges, and curves, points and the rest were skipped",
                unknown,
            )

    def parts(self, split: str, shift: Sequence[float], drop_coincident: bool) -> list[Part]:
        """`shift` is added to the file's coordinates while they are still doubles."""
        keys, namers = _SPLITS[split]
        parts = []
        for runs in _grouped(self._runs[:, keys]):
            names = (self._runs[runs[0], field] for field in namers)
            name = next(
                (self._names[index] for index in names if index >= 0), valid_text(self._path.stem)
            )
            materials, slots = np.unique(self._runs[runs, _MATERIAL], return_inverse=True)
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
            buffers, smooth = _native.obj_gather(self._handle, runs, slots, tuple(shift), drop)
        positions, corners, starts, face_slots, smoothing, edges, uvs, colors, normals = buffers

        def floats(buffer: U8, width: int, domain: Domain) -> tuple[Attribute, ...]:
            values = buffer.view(np.float32).reshape(-1, width)
            return (Attribute(values, domain),) if len(values) else ()

        return Mesh(
            name,
            positions.view(np.float32).reshape(-1, 3),
            corners.view(np.int32),
            starts.view(np.uint32),
            face_slots=face_slots.view(np.int32) if len(face_slots) else None,
            face_smoothing=smoothing.view(np.int32) if len(smoothing) else None,
            smooth=smooth,
            loose_edges=edges.view(np.int32).reshape(-1, 2) if len(edges) else None,
            normals=next(iter(floats(normals, 3, Domain.CORNER)), None),
            uv_sets=floats(uvs, 2, Domain.CORNER),
            color_sets=floats(colors, 4, Domain.POINT),
            color_names=("Color",) if len(colors) else (),
        )


def _name(raw: bytes) -> str:
    return decode_text(raw.replace(b"\0", b""))


def _grouped(keys: I32) -> list[U32]:
    """The rows that are equal, in the order in which they first appear."""
    order = np.lexsort((np.arange(len(keys)), *keys.T)).astype(np.uint32)
    changes = np.flatnonzero(np.diff(keys[order], axis=0).any(axis=1)) + 1
    return sorted(np.split(order, changes), key=lambda rows: int(rows[0]))
