"""Turns a skin into a player's model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .... import _native
from ....core.arrays import F64, U8, Vec2, Vec3
from ....core.report import Error, Report, quoted
from ....snapshot import Mesh
from ....snapshot.axes import translation
from ..options import PLAYER_BONES, LookOptions
from . import anatomy
from .anatomy import Limb
from .model import Joint, Model, Part, Picture, assemble, pixel_material, quad_mesh
from .skin import UV_WIDTH, Cape, Skin, guess_arms, try_decoding
from .space import PIXELS_PER_BLOCK, TO_BLENDER, axis_rotation

OUTER_ALPHA_CUTOFF = 0.1
BASE, OUTER, CAPE = range(3)  # the materials

# Blender has no draw order, so each rank grows by this many pixels to win a shared plane.
_RANK_STEP = 0.01
_BEND_REACH = 3  # pixels above and below a joint that share its turn
_SHOULDERS = (0.0, 24.0, 2.0)


class SkinBox(NamedTuple):
    """One box of a player. The fields are explained at mp_skin_box in native/player/player.h."""

    low: Vec3
    high: Vec3
    inflation: float
    uv_origin: Vec2
    mirrored: bool
    uv_size: Vec2
    to_blender: F64 = TO_BLENDER


def player_model(skin: Skin, cape: Cape | None, options: LookOptions, report: Report) -> Model:
    """Builds a player's meshes, bones and materials from a skin.

    The report says which arms were chosen.
    """
    pixels = _decode_or_warn(skin.texture, skin.name, report)
    arms = guess_arms(skin, pixels) if options.arms == "auto" else options.arms
    report.stats |= {"layout": skin.layout, "arms": arms}
    is_solid = skin.layout == "modern" and pixels is not None and pixels[..., 3].min() == 255
    if is_solid and options.show_outer_layer:
        report.warn(
            "OPAQUE_OUTER_LAYER",
            f"{quoted(skin.name)} has no transparent texel, so its outer layer covers it all; "
            "switch show_outer_layer off to see what is under it",
        )
    limbs = anatomy.limbs(arms == "slim")
    joints = anatomy.joints(limbs, options.bends)
    parts = [p for limb in limbs for p in _limb_parts(limb, limbs, joints, skin, pixels, options)]
    pictures = [Picture(skin.name, None if pixels is None else skin.texture)]
    materials = [
        pixel_material("skin", 0, double_sided=False),
        pixel_material("skin outer layer", 0, double_sided=True, holes_below=OUTER_ALPHA_CUTOFF),
    ]
    if cape:
        parts += _wings(cape, joints) if options.elytra else _cape(cape, joints)
        decodes = _decode_or_warn(cape.texture, cape.name, report) is not None
        pictures.append(Picture(cape.name, cape.texture if decodes else None))
        materials.append(
            pixel_material("cape", 1, double_sided=True, holes_below=OUTER_ALPHA_CUTOFF)
        )
    return assemble("Player", joints, parts, materials, pictures)


def _decode_or_warn(png: bytes, name: str, report: Report) -> U8 | None:
    pixels = try_decoding(png)
    if pixels is None:
        report.warn(
            "BAD_PIXELS",
            f"{quoted(name)} has a PNG header, but its image data is damaged, so a placeholder "
            "stands in; save it again",
        )
    return pixels


def _limb_parts(
    limb: Limb,
    limbs: list[Limb],
    joints: list[Joint],
    skin: Skin,
    pixels: U8 | None,
    options: LookOptions,
) -> list[Part]:
    index, is_legacy = limbs.index(limb), skin.layout == "legacy"
    mirrored = is_legacy and limb.name.startswith("left")
    uv_origin = limbs[index - mirrored].uv_origins[0]
    growth = limb.rank * _RANK_STEP
    uv_size = UV_WIDTH, UV_WIDTH // 2 if is_legacy else UV_WIDTH
    base = SkinBox(limb.low, limb.high, growth, uv_origin, mirrored, uv_size)
    meshes = [limb_mesh(limb.name, base, limb, joints)]

    if not is_legacy or (limb.name == "head" and not skin.legacy_hat_opaque):
        outer = base._replace(inflation=growth + limb.inflation, uv_origin=limb.uv_origins[1])
        if options.thick_outer_layer and pixels is not None:
            quads = _native.skin_columns(outer, growth, pixels, int(255 * OUTER_ALPHA_CUTOFF) + 1)
            meshes.append(_weighted(quad_mesh(limb.outer_name, quads), limb, joints))
        else:
            meshes.append(limb_mesh(limb.outer_name, outer, limb, joints))
    return [
        Part(mesh, (material,), index, hidden=material == OUTER and not options.show_outer_layer)
        for mesh, material in zip(meshes, (BASE, OUTER), strict=False)
    ]


def limb_mesh(name: str, box: SkinBox, limb: Limb, joints: Sequence[Joint]) -> Mesh:
    """Makes a box that follows a limb, and bends with it if the joints do."""
    bends = any(joint.name == limb.lower_half for joint in joints)
    return _weighted(quad_mesh(name, _native.skin_box(box, _BEND_REACH * bends)), limb, joints)


def _weighted(mesh: Mesh, limb: Limb, joints: Sequence[Joint]) -> Mesh:
    """Weights a mesh to its limb. Round a joint, each half blends into the mitre bone.

    A blend of the two halves themselves would shrink as they fold.
    """
    names = [joint.name for joint in joints]
    bones = np.zeros((len(mesh.positions), 4), np.int32)
    weights = np.zeros(bones.shape, np.float32)
    bones[:, 0], weights[:, 0] = names.index(limb.name), 1
    if limb.lower_half in names:
        lower, mitre = names.index(limb.lower_half), names.index(limb.mitre)
        above = mesh.positions[:, 2] * PIXELS_PER_BLOCK - joints[lower].pivot[1]
        share = (np.abs(above) / _BEND_REACH).clip(0, 1).round(4)
        half = np.where(above > 0, bones[:, 0], lower)
        bones[:, 0] = np.where(share > 0.5, half, mitre)
        bones[:, 1] = np.where(share > 0.5, mitre, half)
        weights[:, 0] = np.maximum(share, 1 - share)
        weights[:, 1] = 1 - weights[:, 0]
    return replace(mesh, bones=bones, weights=weights)


def _hang_from_body(name: str, box: SkinBox, pivot: Vec3, turned: F64, joints: list[Joint]) -> Part:
    """Adds a joint under the body. Returns the part that hangs from it."""
    body = PLAYER_BONES.index("body")
    joints.append(Joint(name, body, pivot, length=-box.low[1], points_down=True))
    box = box._replace(to_blender=TO_BLENDER @ translation(pivot) @ turned)
    return Part(quad_mesh(name, _native.skin_box(box, 0)), (CAPE,), len(joints) - 1)


def _cape(cape: Cape, joints: list[Joint]) -> list[Part]:
    box = SkinBox((-5, -16, -1), (5, 0, 0), 0, (0, 0), False, cape.uv_size)
    return [
        _hang_from_body(
            "cape", box, _SHOULDERS, axis_rotation(0, -6) @ axis_rotation(1, 180), joints
        )
    ]


def _wings(cape: Cape, joints: list[Joint]) -> list[Part]:
    if cape.uv_size[0] < 46:
        raise Error(
            "BAD_SIZE",
            f"{quoted(cape.name)} is a 22 x 17 cape, which has no wings; use a 64 x 32 one",
        )
    left = SkinBox((0, -20, 0), (10, 0, 2), 1, (22, 0), False, cape.uv_size)
    right = SkinBox((-10, -20, 0), (0, 0, 2), 1 + _RANK_STEP, (22, 0), True, cape.uv_size)
    return [
        _hang_from_body(
            name,
            box,
            (5 * side, *_SHOULDERS[1:]),
            axis_rotation(2, 15 * side) @ axis_rotation(0, -15),
            joints,
        )
        for name, box, side in (("left_wing", left, -1), ("right_wing", right, 1))
    ]
