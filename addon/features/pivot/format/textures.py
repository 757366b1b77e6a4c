"""Encodes the parts as EXR and PNG files."""

import hashlib
from functools import cache

import numpy as np
from numpy.typing import NDArray

from .... import _native
from ....core.arrays import F32, F64, U8
from ....core.report import Error, Report
from ....images.png import encode_png
from ....snapshot import Mesh
from ..options import PivotOptions
from .channels import Pairing
from .parts import UNREAL_LEVELS, Parts
from .property_values import PropertyValues

_FAR = 32.0  # metres; from here a half float's steps are over 3 cm
_MAX_HALF = 65504
_MAX_EXTENT = 20.48  # metres


def encode_textures(
    parts: Parts, orders: list[int], unit: float, options: PivotOptions, report: Report
) -> dict[Pairing, U8]:
    """Returns the file for each texture in the options. `unit` is a scene unit in metres."""
    bounds_of = cache(_bounds)
    bounds = np.array([bounds_of(mesh) for mesh in parts.meshes])
    hashes = [_hash(options.seed, name) for name in parts.names]
    properties = PropertyValues(parts, report)
    files = {}
    for pairing in options.pairings:
        values = properties.of(pairing)
        encoded = _native.pivot_texels(
            parts.matrices,
            bounds,
            np.array(parts.parents, np.uint32),
            np.array(parts.levels, np.uint32),
            np.array(orders, np.uint32),
            np.array(hashes, np.uint32),
            values,
            parts.size,
            unit,
            options.target == "unreal",
            pairing.rgb.kind,
            pairing.alpha.kind if pairing.alpha else None,
        )
        texels, overflows = encoded.texels, encoded.overflows
        if overflows.any():
            raise _overflow(pairing, parts.named(overflows), values[overflows], options.target)
        files[pairing] = (
            _native.exr_file(texels) if pairing.rgb.is_half else encode_png(texels.astype(np.uint8))
        )
    properties.warn_of_rounding(options.pairings)
    _warn(parts, bounds, unit, options, report)
    return files


def _overflow(pairing: Pairing, names: str, values: F64, target: str) -> Error:
    """Explains why the parts of these names, whose properties have `values`, do not fit."""
    reach = "655 m" if target == "unreal" else "65,504 m"
    fault = "overflows a half float"
    cure = f"keep the parts within {reach} of the origin, and check the scene's unit scale"
    if not pairing.rgb.is_half:
        fault, cure = "does not fit 8 bits", "keep the property from 0 to 1, or use Propertyhdr"
    elif np.abs(values).max() > _MAX_HALF:
        cure = f"keep the property within {_MAX_HALF:,} of 0"
    return Error("OUT_OF_RANGE", f"{pairing} {fault} for {names}; {cure}")


def _bounds(mesh: Mesh) -> F32:
    return np.array([mesh.positions.min(axis=0), mesh.positions.max(axis=0)])


def _hash(seed: int, name: str) -> int:
    """Hashes a part's name, so that it keeps its random value when other parts come and go."""
    return int.from_bytes(hashlib.sha256(f"{seed} {name}".encode(errors="replace")).digest()[:4])


def _warn(parts: Parts, bounds: F32, unit: float, options: PivotOptions, report: Report) -> None:
    def warn(code: str, flags: NDArray[np.bool_], start: str, end: str) -> None:
        if count := int(flags.sum()):
            report.warn(code, f"{start}: {parts.named(flags)}; {end}", count)

    codes = {channel.code for pairing in options.pairings for channel in pairing if channel}
    scales: F64 = np.linalg.norm(parts.matrices[:, :3, :3], axis=1)
    lengths = (bounds[:, 1] - bounds[:, 0]) * scales * unit
    in_bytes = [lengths[:, axis] for axis, a in enumerate("XYZ") if f"{a}extent" in codes]
    in_bytes += [np.linalg.norm(lengths, axis=1)] if "Diameterscaled" in codes else []
    if options.target == "unreal":
        warn(
            "TOO_DEEP",
            np.array(parts.levels) >= UNREAL_LEVELS,
            f"Below the {UNREAL_LEVELS} levels that Unreal's own shader follows",
            "parent them higher up",
        )
    pivots = parts.matrices[:, :3, 3]
    if "PivotRelative" in codes:
        has_parent = np.array(parts.levels)[:, None] > 0
        warn(
            "FAR_FROM_ORIGIN",
            np.abs(pivots - has_parent * pivots[parts.parents]).max(axis=1) * unit >= _FAR,
            f"Over {_FAR:g} m from their parent or the origin, and so off by centimetres",
            "move the model to the origin, or give them a nearer parent",
        )
    if codes & {"PivotPoint", "OriginPosition"}:
        warn(
            "FAR_FROM_ORIGIN",
            np.abs(pivots).max(axis=1) * unit >= _FAR,
            f"Over {_FAR:g} m from the origin, where pivots are off by centimetres",
            "move the model to the origin",
        )
    if in_bytes:
        warn(
            "TOO_LONG",
            np.max(in_bytes, axis=0) > _MAX_EXTENT,
            f"Longer than the {_MAX_EXTENT} m that an 8-bit extent can say",
            "split them, or check the scene's unit scale",
        )
    axes = [axis for axis, a in enumerate("XYZ") if f"{a}axis" in codes]
    has_rotation = any(pairing.rgb.is_quaternion for pairing in options.pairings)
    warn(
        "ZERO_AXIS",
        (scales[:, axes] == 0).any(axis=1) | (has_rotation & ((scales == 0).sum(axis=1) > 1)),
        "Scaled to zero, and given the world's axis",
        "give them a scale",
    )
