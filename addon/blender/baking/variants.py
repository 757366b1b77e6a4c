"""Turns what differs between objects or faces into constants, with a material for each value."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import F32
from ...snapshot import Mesh
from ..capture.bake_sources import BakeSource
from ..capture.materials.dependencies import Dependencies, own_needs
from ..capture.materials.expression import Operation, Value, walk
from .patches import Patch

MAX_TEXTURED_VARIANTS = 64  # of one material, where each needs textures of its own
MAX_PLAIN_VARIANTS = 1024


def variant_limit(found: Dependencies) -> int:
    is_textured = found.images or found.uv_maps or found.needs
    return MAX_TEXTURED_VARIANTS if is_textured else MAX_PLAIN_VARIANTS


def nearest_rows(rows: F32, limit: int) -> tuple[F32, NDArray[np.intp], bool]:
    """Chooses up to `limit` of the rows to stand for all, by halving the widest group each time.

    Returns those, the place among them of each row's stand-in, and whether every row is exact.
    """
    distinct, places = np.unique(rows, axis=0, return_inverse=True)
    places = places.ravel()
    if len(distinct) <= limit:
        return distinct, places, True
    groups, widths = [np.arange(len(distinct))], [np.ptp(distinct, axis=0)]
    while len(groups) < limit:
        widest = int(np.argmax(np.max(widths, axis=1)))
        group, axis = groups.pop(widest), widths.pop(widest).argmax()
        column = distinct[group, axis]
        is_low = column <= min(
            (column.min() + column.max()) / 2, np.nextafter(column.max(), -np.inf)
        )
        for half in group[is_low], group[~is_low]:
            groups.append(half)
            widths.append(np.ptp(distinct[half], axis=0))
    labels = np.empty(len(distinct), np.intp)
    chosen = []
    for label, group in enumerate(groups):
        labels[group] = label
        own = distinct[group]
        chosen.append(own[np.abs(own - own.mean(axis=0)).sum(axis=1).argmin()])
    return np.array(chosen), labels[places], False


def surface_terms(values: Mapping[str, Value]) -> list[Operation]:
    """Returns the largest parts of the values that vary over the surface, but not with its UVs."""
    by_uvs: set[Value] = set()
    varying: set[Value] = set()
    everything = walk(values.values())
    for operation in everything:
        inputs = operation.inputs.values()
        is_normal = operation.kind in ("NormalMap", "Bump", "Displacement", "Displaced")
        if is_normal or "uv_map" in operation.settings or not by_uvs.isdisjoint(inputs):
            by_uvs.add(operation)
        elif (
            own_needs(operation) or operation.kind == "Attribute" or not varying.isdisjoint(inputs)
        ):
            varying.add(operation)
    feeding = (each for op in everything if op in by_uvs for each in op.inputs.values())
    terms = (each for each in (*values.values(), *feeding) if each in varying)
    return [term for term in dict.fromkeys(terms) if isinstance(term, Operation)]


def face_attributes(
    reads: list[Operation], names: Mapping[str, str], source: BakeSource, patch: Patch
) -> F32 | None:
    """Returns what each Attribute node reads on each face, or None if that varies within a face."""
    mesh: Mesh = patch.mesh
    sizes = np.diff(mesh.face_starts)[patch.faces]
    firsts = sizes.cumsum() - sizes
    columns = []
    for read in reads:
        attribute = source.attributes.get(names[read.settings["attribute_name"]])
        if attribute is None:
            columns.append(np.zeros((len(sizes), 3), np.float32))
            continue
        channels = [3, 3, 3] if read.output == "Alpha" else [0, 1, 2]
        values = mesh.per_corner(attribute)[patch.corners][:, channels]
        if np.abs(values - np.repeat(values[firsts], sizes, axis=0)).max() > 1e-5:
            return None
        columns.append(values[firsts])
    return np.concatenate(columns, axis=1)
