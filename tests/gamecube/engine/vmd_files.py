"""Small VMD files of flat squares, written apart from the exporter."""

import struct
from dataclasses import dataclass, field

NONE = 0xFFFF
OPAQUE, CUTOUT, BLENDED = range(3)
TRANSLATION, ROTATION, SCALE = range(3)
# 8 x 8 texels of four bits, and a palette of 16 colours.
BTI = struct.pack(">BxHH2xBBHI12xI", 8, 8, 8, 1, 1, 16, 64, 32) + bytes(64)


@dataclass
class Square:
    """A node with a material and a mesh of its own: two units wide, facing +Z."""

    name: str
    color: tuple | None = (255, 255, 255, 255)  # None draws nothing
    at: tuple = (0, 0, 0)
    rotation: tuple = (0, 0, 0, 1)
    scale: tuple = (1, 1, 1)
    parent: int = NONE
    billboard: int = 0
    drawn_in: int = OPAQUE
    lit: bool = False
    texture: bytes | None = None  # a .bti file
    unit: int = 0  # the texture map, and the UV set
    skinned: bool = False  # wholly to its own node, whose inverse bind matrix is the identity


@dataclass
class Track:
    node: int
    channel: int
    base: tuple
    mask: int = 0
    step: float = 0
    keys: dict = field(default_factory=dict)  # by frame, a count of steps for each bit of the mask


@dataclass
class Clip:
    name: str
    rate: float
    frame_count: int
    tracks: list


class _Bytes(bytearray):
    def add(self, data):
        self.extend(bytes(-len(self) % 32))
        self.extend(data)
        return len(self) - len(data)

    def section(self, data):
        return self.add(data), len(data)


def _pack(layout, *values):
    return struct.pack(">" + layout, *values)


def _mesh(square, index, geometry):
    corners = [(-1, 1), (1, 1), (1, -1), (-1, -1)]  # clockwise
    arrays = [
        (9, 1, 1, 0, b"".join(_pack("3b", x, y, 0) for x, y in corners)),
        (10, 0, 1, 6, _pack("3b", 0, 0, 64) * 4),
        (13 + square.unit, 1, 2, 9, _pack("8H", 0, 0, 512, 0, 512, 512, 0, 512)),
    ]
    formats = [_pack("3IB3s", *array[:4], b"\xff" * 3) for array in arrays]
    references = [_pack("3I", 0, geometry.add(array[4]), 4) for array in arrays]
    commands = matrix = b""
    if square.skinned:
        formats.insert(0, bytes(13) + b"\xff" * 3)
        references.insert(0, bytes(12))
        commands, matrix = _pack("BHHBHH", 0x20, index, 0xB06C, 0x28, index, 0x8451), b"\x1b"
    commands += b"\x80\x00\x04" + b"".join(matrix + bytes([i] * 3) for i in range(4))
    formats.append(_pack("3IB3s", 255, 1, 0, 0, b"\xff" * 3))
    head = _pack("II", 1, len(formats)) + b"".join(formats + references)
    return head + _pack("II", geometry.add(commands.ljust(32, b"\0")), 32)


def _material(square, texture, file):
    textured, kind = square.texture is not None, square.drawn_in
    maps = [texture if textured and unit == square.unit else NONE for unit in range(8)]
    order = (0, square.unit) if textured else (255, 255)
    color, alpha = ((15, 8, 10, 15), (7, 4, 5, 7)) if textured else ((15, 15, 15, 10), (7, 7, 7, 5))
    stage = bytes([*order, 4, 0, 0, 0, *color, 0, 0, 0, 1, 0, *alpha, 0, 0, 0, 1, 0])
    texgen = _pack("3Bx12f", 1, 4 + square.unit, 30, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0)
    return b"".join(
        [
            bytes([0, 0, 0, 0, 2, 1, textured, 1, 1, 3, kind != BLENDED, kind != CUTOUT]),
            bytes([1, 4, 5, 3] if kind == BLENDED else [0, 1, 0, 3]),
            bytes([*((6, 128) if kind == CUTOUT else (7, 0)), 0, 7, 0, 0, kind, 0]),
            bytes([square.lit, 0, 0, 1, 2, 2, *[0, 0, 0, 0, 0, 2] * 3]),
            bytes(square.color or (0, 0, 0, 0)).ljust(56, b"\0"),
            _pack("8HII", *maps, file.add(texgen) if textured else 0, file.add(stage)),
        ]
    )


def _textures(files):
    section = _Bytes(_pack("I", len(files)) + bytes(4 * len(files)))
    headers = [section.add(file[:32]) for file in files]
    for at, file in zip(headers, files, strict=True):
        for place in (12, 28):  # the palette and the image
            start = int.from_bytes(file[place : place + 4])
            section[at + place : at + place + 4] = _pack("I", section.add(file[start:]) - at)
        section[at + 6 : at + 8] = section[at + 20 : at + 22] = bytes(2)  # clamped, nearest
    return section


def _clips(clips, names):
    heads, tracks, keys = _pack("I", len(clips)), b"", b""
    tracks_at = 4 + 20 * len(clips)
    keys_at = tracks_at + 32 * sum(len(clip.tracks) for clip in clips)
    for clip in clips:
        table = len(clip.tracks), tracks_at + len(tracks)
        heads += _pack("If3I", len(names), clip.rate, clip.frame_count, *table)
        names += clip.name.encode() + b"\0"
        for t in clip.tracks:
            table = len(t.keys), keys_at + len(keys) if t.keys else 0
            tracks += _pack("H2B2I5f", t.node, t.channel, t.mask, *table, t.step, *(*t.base, 0)[:4])
            words = [*t.keys, *(word for key in t.keys.values() for word in key)]
            keys += _pack(f"{len(words)}H", *words)
    return heads + tracks + keys


def write_vmd(squares, spare_buffer=b"", clips=()):
    file, geometry, names = _Bytes(128), _Bytes(), bytearray(1)
    nodes, draws, materials, textures = b"", b"", b"", []
    bounds, count = (-1, -1, 0, 1, 1, 0), len(squares)
    for index, s in enumerate(squares):
        place = (*s.at, *s.rotation, *s.scale)
        drawn = s.color is not None
        nodes += _pack("HBx10fHHI", s.parent, s.billboard, *place, index, drawn, len(names))
        names += s.name.encode() + b"\0"
        draws += _pack("HH", index, index)
        materials += _material(s, len(textures), file)
        textures += [s.texture] if s.texture else []
    records = [file.add(_mesh(s, index, geometry)) for index, s in enumerate(squares)]
    infos = b"".join(_pack("II6f", 0, record, *bounds) for record in records)
    graph = _pack("HH3I6f", count, count, *map(file.add, (nodes, draws, infos)), *bounds)
    animation = _clips(clips, names)
    pairs = {
        0: file.section(graph),
        1: (records[0], count),
        2: file.section(_pack("I", count) + materials),
        4: file.section(names),
        5: file.section(geometry),
    }
    if any(s.skinned for s in squares):
        binds = _pack("12f", 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0) * count
        envelopes = b"".join(_pack("4H4f", i, NONE, NONE, NONE, 1, 0, 0, 0) for i in range(count))
        pairs[3] = file.section(_pack("3I", count, file.add(binds), file.add(envelopes)))
    if clips:
        pairs[6] = file.section(animation)
    if spare_buffer:
        pairs[9] = file.section(spare_buffer)
    if textures:
        pairs[13] = file.section(_textures(textures))
    words = [word for pair in range(14) for word in pairs.get(pair, (0, 0))]
    file[:128] = _pack("4s31I", b"VMD", 1, 14, file.add(b""), *words)
    return bytes(file)


def repetitive_vmd(points=1, primitives=1, meshes=1, draws=1):
    """Each draw is of the first mesh, each mesh has the same record, and each primitive in that has
    the same display list."""
    file, geometry = _Bytes(write_vmd([Square("a")])), _Bytes(32)
    commands = _pack("BH", 0xB8, points) + bytes(points + -(3 + points) % 32)
    formats = _pack("I3I4x3I4x", 2, 9, 1, 1, 255, 1, 0)
    primitive = formats + _pack("5I", 0, 0, 1, geometry.add(commands), len(commands))
    record = file.add(_pack("I", primitives) + primitive * primitives)
    tables = file.add(bytes(4 * draws)), file.add(_pack("II24x", 0, record) * meshes)
    graph = int.from_bytes(file[16:20])
    file[graph + 2 : graph + 4] = _pack("H", draws)
    file[graph + 8 : graph + 16] = _pack("II", *tables)
    file[24:32] = _pack("II", record, meshes)
    file[56:64] = _pack("II", *file.section(geometry))
    file[12:16] = _pack("I", file.add(b""))
    return bytes(file)


def animated_vmd():
    """A little of everything: a skin, a texture, a billboard, and each kind of track."""
    squares = [
        Square("skin", skinned=True, lit=True, texture=BTI),
        Square("glass", at=(0, 2, 1), parent=0, billboard=2, drawn_in=BLENDED),
    ]
    turn = {0: (0, 0, 65535), 3: (300, 40000, 50000), 9: (9000, 65535, 1000)}
    swing = [
        Track(0, TRANSLATION, (1, -2, 3), 0b101, 1e-4, {0: (0, 513), 9: (60000, 258)}),
        Track(0, ROTATION, (-0.1, 0.2, 0, 0), 0b1101, 1 / 65535, turn),
        Track(1, SCALE, (2, 1, 0.5)),
    ]
    grow = [
        Track(0, SCALE, (1, 0.5, -1), 0b010, 1e-4, {0: (0,), 256: (20000,), 299: (700,)}),
        Track(1, ROTATION, (0, -0.6, 0, -0.8)),
    ]
    return write_vmd(squares, clips=[Clip("swing", 24, 10, swing), Clip("grow", 60, 300, grow)])
