"""Draws a player's avatar from its snapshot, without Blender."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from ..... import _native
from .....core.arrays import F64, I32, U8
from .....core.report import Error, Report, listed, quoted
from .....images.png import decode_png, encode_png
from .....snapshot.axes import translation
from ...options import AttachOptions, AvatarOptions, LookOptions
from .. import anatomy
from ..armour import CAPE_SHIFT, Outfit, armour_model
from ..held import placement
from ..model import Model
from ..player import BASE, CAPE, OUTER, player_model
from ..poses import BonePose
from ..skin import UV_WIDTH, Cape, Skin, guess_arms
from ..space import TO_BLENDER
from .camera import brightness, faces_camera, project
from .textures import Paint, RasterTexture, model_paints
from .triangles import PosedBones, Triangles, model_triangles, transformed

MAX_DRAWN_PIXELS = 2**30  # in the rectangles around all triangles

_CHEST = np.array([*product((-8.0, 8.0), (17.0, 24.0), (-2.0, 2.0))])  # what a bust shows at least
_FACE = np.array([(-4.0, 24, -4), (4, 32, -4)])
_FACE_TEXELS = 8


class Subject(NamedTuple):
    """All that an avatar shows, apart from the skin."""

    player: LookOptions
    cape: Cape | None
    pose: Mapping[str, BonePose]
    outfit: Outfit | None = None
    held: Sequence[tuple[Model, AttachOptions]] = ()


class _Drawing(NamedTuple):
    """The arguments of the rasteriser. The first textures are the player's own materials."""

    corners: F64
    triangle_textures: I32
    tints: U8
    textures: tuple[RasterTexture, ...]


class _Piece(NamedTuple):
    triangles: Triangles  # its materials count through all paints, and its bones are the player's
    is_layer: bool  # of the skin or the armour, and not an item


def draw_avatar(skin: Skin, subject: Subject, options: AvatarOptions, report: Report) -> U8:
    """Returns the avatar as (height, width, 4) bytes, top row first."""
    pixels = decode_png(skin.texture, skin.name)
    if _has_a_shared_shape(subject, pixels):
        arms = subject.player.arms
        player = replace(subject.player, arms=guess_arms(skin, pixels) if arms == "auto" else arms)
        kind = skin.layout, skin.legacy_hat_opaque
        drawing, own = _shared_drawing(
            kind, player, subject.cape, (*subject.pose.items(),), options
        )
        report.stats |= own.stats
        for notice in own.warnings:
            report.warn(notice.code, notice.message, notice.count)
    else:
        drawing = _drawing(skin, subject, options, report)
    textures = list(drawing.textures)
    for layer in BASE, OUTER:
        textures[layer] = textures[layer]._replace(rgba=pixels)

    width, height = options.pixels
    side = min(width, height)
    if options.view != "face":
        return _native.raster_draw(*drawing[:3], tuple(textures), width, height, True)
    is_reduced = side < _FACE_TEXELS * pixels.shape[1] // UV_WIDTH
    face = _native.raster_draw(*drawing[:3], tuple(textures), side, side, is_reduced)
    if width == height:
        return face
    margins = [((extent - side) // 2, (extent - side + 1) // 2) for extent in (height, width)]
    return np.pad(face, [*margins, (0, 0)])


def _has_a_shared_shape(subject: Subject, pixels: U8) -> bool:
    """Tells whether the skin's texels decide nothing but the colours and the arms."""
    is_solid = len(pixels) == pixels.shape[1] and pixels[..., 3].min() == 255  # gets a warning
    return not (is_solid or subject.outfit or subject.held or subject.player.thick_outer_layer)


@lru_cache(maxsize=16)
def _shared_drawing(
    kind: tuple[str, bool],
    player: LookOptions,
    cape: Cape | None,
    pose: tuple[tuple[str, BonePose], ...],
    options: AvatarOptions,
) -> tuple[_Drawing, Report]:
    """Prepares the drawing of a blank skin, which all skins of that kind can use."""
    layout, hat_is_opaque = kind
    blank = encode_png(np.zeros((UV_WIDTH, UV_WIDTH, 4), np.uint8)).tobytes()
    skin, report = (
        Skin(blank, "legacy" if layout == "legacy" else "modern", hat_is_opaque),
        Report(),
    )
    return _drawing(skin, Subject(player, cape, dict(pose)), options, report), report


def _drawing(skin: Skin, subject: Subject, options: AvatarOptions, report: Report) -> _Drawing:
    is_face = options.view == "face"
    flat = replace(subject.player, thick_outer_layer=False) if is_face else subject.player
    player = player_model(skin, subject.cape, flat, report)
    unmatched = {} if is_face else dict(subject.pose)
    bones = PosedBones(player, unmatched)
    bones.fold_mitres()
    bones.follow_controls(unmatched)
    paints: list[Paint] = []
    pieces = list(_pieces(player, bones, subject, unmatched, paints, report))
    if unmatched:
        names = list(unmatched)
        report.warn("UNMATCHED_BONES", f"The player has no bones {listed(names)}", len(names))
    if options.view in ("face", "head"):
        head = bones.under("head")
        pieces = [
            piece._replace(triangles=piece.triangles.taken(np.isin(piece.triangles.bones, head)))
            for piece in pieces
        ]
    if is_face:
        options = replace(options, size=(min(options.pixels),) * 2)
    parts = (_flattened(p.triangles) if is_face and p.is_layer else p.triangles for p in pieces)
    points, uvs, materials, _ = map(np.concatenate, zip(*parts, strict=True))

    projected = project(points, _framed_points(points, bones, options.view), options)
    is_front = faces_camera(projected)
    glows = np.array([paint.glows for paint in paints])[materials]
    light = np.where(glows, 1, brightness(points, is_front, options))
    shows = is_front | np.array([paint.double_sided for paint in paints])[materials]
    corners = np.dstack([projected, uvs[..., 0], 1 - uvs[..., 1]])[shows]
    _check_work(corners, options.pixels)
    tints = np.rint(255 * light[shows]).astype(np.uint8)[:, None].repeat(3, axis=1)
    return _Drawing(corners, materials[shows], tints, tuple(paint.texture for paint in paints))


def _pieces(
    player: Model,
    bones: PosedBones,
    subject: Subject,
    unmatched: dict[str, BonePose],
    paints: list[Paint],
    report: Report,
) -> Iterator[_Piece]:
    """Yields the parts of the player, its armour and its items, and adds their paints."""

    def painted(model: Model, moves: F64) -> Iterator[Triangles]:
        first, count = len(paints), len(model.scene.materials) + 1
        paints.extend(model_paints(model))
        for part in model_triangles(model, moves):
            yield part._replace(materials=first + part.materials % count)

    sheets, hat = subject.outfit or ({}, None)
    for part in painted(player, bones.moves):
        if "chest" in sheets and part.materials[0] == CAPE:
            back = bones.moves[bones.names.index("body")] @ TO_BLENDER @ (0, 0, CAPE_SHIFT, 0)
            part = part._replace(points=transformed(translation(back[:3]), part.points))
        yield _Piece(part, True)
    if sheets:
        limbs = anatomy.limbs(report.stats["arms"] == "slim")
        armour = armour_model(sheets, anatomy.joints(limbs, subject.player.bends))
        worn = [bones.names.index(bone.name) for bone in armour.scene.skeletons[0].bones]
        yield from (_Piece(part, True) for part in painted(armour, bones.moves[worn]))
    worn_item = [(hat, AttachOptions(bone="head", grip="game"))] if hat else []
    for item, placing in (*worn_item, *subject.held):
        if placing.bone not in bones.names:
            cure = f"the bones are {listed(bones.names, max_shown=40)}"
            raise Error("OUT_OF_RANGE", f"There is no bone {quoted(placing.bone)}; {cure}")
        placed = placement(item.scene.name, item.grips, item.held_by_grip, placing, report)
        matrix = bones.holder(placing.bone) @ placed
        for part in painted(item, PosedBones(item, unmatched).moves):
            holder = np.full_like(part.bones, bones.names.index(placing.bone))
            yield _Piece(
                part._replace(points=transformed(matrix, part.points), bones=holder), False
            )


def _flattened(layer: Triangles) -> Triangles:
    """Shrinks a box around the head to the face's square, so that their texels line up."""
    low, high = np.sort(transformed(TO_BLENDER, _FACE), axis=0)
    points = layer.points.copy()
    for axis in 0, 2:
        is_low = points[..., axis] < (low[axis] + high[axis]) / 2
        points[..., axis] = np.where(is_low, low[axis], high[axis])
    return layer._replace(points=points)


def _framed_points(points: F64, bones: PosedBones, view: str) -> F64:
    if view == "face":
        return transformed(TO_BLENDER, _FACE)
    points = points.reshape(-1, 3)
    if view != "bust":
        return points
    chest = transformed(bones.moves[bones.names.index("body")] @ TO_BLENDER, _CHEST)
    return np.concatenate([chest, points[points[:, 2] > chest[:, 2].min()]])


def _check_work(corners: F64, size: tuple[int, int]) -> None:
    inside = corners[..., :2].clip(0, size)
    width, height = (inside.max(axis=1) - inside.min(axis=1)).T
    if ((width + 4) * height).sum() > MAX_DRAWN_PIXELS:
        raise Error(
            "TOO_LARGE",
            f"The avatar's faces span more than {MAX_DRAWN_PIXELS:,} pixels in all; "
            "choose a smaller size, or simpler items",
        )
