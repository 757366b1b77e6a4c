"""A strict reader of VMD files that shares no code with the writer. It asserts every rule of the
layout, and draws as GX would: triangles in world space, for any pose or frame of a clip."""

import struct
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

NONE = 0xFFFF
ATTRIBUTES = {9: "position", 10: "normal", 11: "color0", 12: "color1"}
ATTRIBUTES |= {13 + n: f"texcoord{n}" for n in range(8)}
NUMBER_TYPES = {"u8": "u1", "s8": "i1", "u16": ">u2", "s16": ">i2", "f32": ">f4"}
COLOR_BITS = {
    "rgb565": (5, 6, 5),
    "rgb8": (8, 8, 8),
    "rgbx8": (8, 8, 8, 8),
    "rgba4": (4, 4, 4, 4),
    "rgba6": (6, 6, 6, 6),
    "rgba8": (8, 8, 8, 8),
}
CHANNELS = ("translation", "rotation", "scale")
FROM_BLENDER = np.array([(1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1.0)])


class Playback(NamedTuple):
    vertices: np.ndarray  # a row of index bytes for each one sent
    envelopes: np.ndarray | None
    triangles: np.ndarray
    commands: list  # (opcode, vertex count)
    loads: int


def play(data, stride, *, skinned, has_normals):
    """Runs a display list whose vertices have `stride` bytes, not counting the matrix byte."""
    assert len(data) % 32 == 0
    position_slots, normal_slots = np.full((2, 10), -1)
    rows, envelopes, triangles, commands = [], [], [], []
    at = sent = loads = 0
    while at < len(data) and data[at]:
        opcode, count = struct.unpack_from(">BH", data, at)
        if opcode in (0x20, 0x28):
            assert skinned
            slots, base, words = (
                (position_slots, 0xB000, 12) if opcode == 0x20 else (normal_slots, 0x8400, 9)
            )
            slot, rest = divmod(struct.unpack_from(">H", data, at + 3)[0] - base, words)
            assert (0 <= slot < 10, rest) == (True, 0)
            assert count not in slots, "loads a matrix that is already there"
            slots[slot] = count
            loads += opcode == 0x20
            at += 5
            continue
        block = np.frombuffer(data, np.uint8, count * (stride + skinned), at + 3).reshape(count, -1)
        if skinned:
            slot, rest = np.divmod(block[:, 0], 3)
            assert not rest.any()
            assert position_slots[slot].min() >= 0, "uses a slot that was never loaded"
            assert (normal_slots[slot] == (position_slots[slot] if has_normals else -1)).all()
            envelopes.append(position_slots[slot])
        rows.append(block[:, int(skinned) :])
        triangles.append(sent + _assemble(opcode, count))
        commands.append((opcode, count))
        sent += count
        at += 3 + block.size
    assert len(data) - at < 32
    assert not any(data[at:])
    envelopes = np.concatenate(envelopes) if skinned else None
    return Playback(np.concatenate(rows), envelopes, np.concatenate(triangles), commands, loads)


def _assemble(opcode, count):
    assert count >= 3
    if opcode == 0x90:
        return np.arange(count).reshape(-1, 3)
    if opcode == 0x80:
        return np.arange(count).reshape(-1, 4)[:, (0, 1, 2, 0, 2, 3)].reshape(-1, 3)
    assert opcode == 0x98
    i = np.arange(count - 2)
    return np.stack([i + i % 2, i + 1 - i % 2, i + 2], axis=1)


class Surface(NamedTuple):
    """One primitive as drawn: (triangles, 3, components) by attribute, in world space."""

    node: SimpleNamespace
    material: SimpleNamespace
    corners: dict


class Model:
    def __init__(self, path):
        self.data = data = Path(path).read_bytes()
        assert self._read(0, "4s3I") == (b"VMD\0", 1, 14, len(data))
        assert len(data) % 32 == 0
        self.sections = [self._read(16 + 8 * i, "2I") for i in range(14)]
        self._check_sections()
        self.textures = self._textures() if self.sections[13][0] else []
        self.materials = self._materials()
        self._read_scenegraph()
        self.envelopes = None
        if self.sections[3][0]:
            self._read_skin()
        self._check_draws()
        self.clips = self._clips() if self.sections[6][0] else {}

    def __getitem__(self, name):
        (node,) = (node for node in self.nodes if node.name == name)
        return node

    @property
    def primitives(self):
        return [primitive for mesh in self.meshes for primitive in mesh.primitives]

    def pose(self, clip, frame):
        """The pose, for the methods below, at a frame of the named clip: from 0, whole or not."""
        assert 0 <= frame <= self.clips[clip].frame_count - 1
        moved = {}
        for track in self.clips[clip].tracks:
            value = np.array([np.interp(frame, track.frames, column) for column in track.values.T])
            if track.channel == "rotation":
                value /= np.linalg.norm(value)
            moved.setdefault(track.node, dict(self.nodes[track.node].rest))[track.channel] = value
        return {index: _local_matrix(**channels) for index, channels in moved.items()}

    def worlds(self, pose=None):
        """`pose` replaces the local matrices of the nodes that it names or numbers."""
        pose, worlds = pose or {}, []
        for node in self.nodes:
            local = pose.get(node.index, pose.get(node.name, node.local))
            worlds.append(local if node.parent is None else worlds[node.parent] @ local)
        return np.array(worlds)

    def surfaces(self, pose=None):
        worlds = self.worlds(pose)
        if self.envelopes is not None:
            joints, weights = self.envelopes["nodes"], self.envelopes["weights"]
            skinning = (worlds @ self.inverse_binds)[np.where(joints == NONE, 0, joints)]
            blends = np.einsum("ek,ekij->eij", weights, skinning)
        for node, world in zip(self.nodes, worlds, strict=True):
            for material, mesh in node.draws:
                for primitive in mesh.primitives:
                    matrix = world if primitive.envelopes is None else blends[primitive.envelopes]
                    values = _transformed(primitive.values, matrix)
                    corners = {name: rows[primitive.triangles] for name, rows in values.items()}
                    yield Surface(node, material, corners)

    def corners(self, attribute="position", pose=None):
        return np.concatenate([surface.corners[attribute] for surface in self.surfaces(pose)])

    def _read(self, at, layout):
        return struct.unpack_from(">" + layout, self.data, at)

    def _array(self, at, dtype, count):
        return np.frombuffer(self.data, dtype, count, at)

    def _name(self, offset):
        start, size = self.sections[4]
        return self.data[start + offset : self.data.index(0, start + offset, start + size)].decode()

    def _in_buffer(self, offset, size):
        assert offset % 32 == 0
        assert offset + size <= self.sections[5][1]
        return self.data[self.sections[5][0] + offset :][:size]

    def _check_sections(self):
        end = 128
        for index, (start, size) in sorted(enumerate(self.sections), key=lambda pair: pair[1]):
            if start == 0:
                assert (index in (0, 1, 2, 4, 5), size) == (False, 0)
                continue
            assert start % 32 == 0
            assert start >= end
            end = start + (0 if index == 1 else size)
        assert end <= len(self.data)
        assert self.sections[13][0] in (0, max(self.sections)[0])
        assert self._name(0) == ""

    def _textures(self):
        start = self.sections[13][0]
        (count,) = self._read(start, "I")
        headers = start + (4 + 4 * count + 31) // 32 * 32
        textures = []
        for index, name in enumerate(self._read(start + 4, f"{count}I")):
            at = headers + 32 * index
            kind, _, width, height, *wrap = self._read(at, "2B2H2B")
            (image,) = self._read(at + 28, "I")
            assert (image % 32, at + image < len(self.data)) == (0, True)
            for side, mode in zip((width, height), wrap, strict=True):
                assert 1 <= side <= 1024
                assert mode == 0 or side.bit_count() == 1
            fields = {"format": kind, "size": (width, height), "wrap": tuple(wrap)}
            textures.append(SimpleNamespace(name=self._name(name), bti=self.data[at:], **fields))
        return textures

    def _materials(self):
        start = self.sections[2][0]
        return [self._material(start + 4 + 128 * i) for i in range(self._read(start, "I")[0])]

    def _material(self, at):
        name, cull, channels, texgen_count, stage_count = self._read(at, "I4B")
        assert (cull <= 2, channels <= 2, texgen_count <= 8, 1 <= stage_count <= 16) == (True,) * 4
        texgens, stages = self._read(at + 120, "2I")
        assert bool(texgens) == bool(texgen_count)
        material = SimpleNamespace(
            name=self._name(name),
            cull=cull,
            depth=self._read(at + 8, "4B"),
            blend=self._read(at + 12, "4B"),
            alpha_test=self._read(at + 16, "5B"),
            draw_pass=self.data[at + 22],
            channel_count=channels,
            channels=self._array(at + 24, "u1", 24).reshape(4, 6),
            colors=self._array(at + 48, "u1", 32).reshape(8, 4),  # material, ambient, konst
            maps=[None if i == NONE else self.textures[i] for i in self._read(at + 104, "8H")],
            texgens=self._array(texgens, _TEXGEN, texgen_count),
            stages=self._array(stages, "u1", 24 * stage_count).reshape(-1, 24),
        )
        for texcoord, texture_map, channel in material.stages[:, :3]:
            assert texture_map == 255 or (texcoord < texgen_count and material.maps[texture_map])
            assert channel == 255 or channel - 4 < channels
        return material

    def _read_scenegraph(self):
        node_count, draw_count, nodes, draws, infos, *box = self._read(
            self.sections[0][0], "2H3I6f"
        )
        self.bounds = np.reshape(box, (2, 3))
        self.meshes = [self._mesh(infos + 32 * i) for i in range(self.sections[1][1])]
        pairs = self._array(draws, ">u2", 2 * draw_count).reshape(-1, 2)
        self.nodes = []
        for index in range(node_count):
            parent, billboard, flags, *trs, first, count, name = self._read(
                nodes + 52 * index, "H2B10f2HI"
            )
            assert parent == NONE or parent < index
            assert (billboard <= 2, flags <= 1, first + count <= draw_count) == (True,) * 3
            rest = dict(zip(CHANNELS, (trs[:3], trs[3:7], trs[7:]), strict=True))
            node = SimpleNamespace(
                index=index,
                name=self._name(name),
                parent=None if parent == NONE else parent,
                billboard=billboard,
                is_bone=bool(flags),
                rest=rest,
                local=_local_matrix(**rest),
                draws=[(self.materials[i], self.meshes[k]) for i, k in pairs[first:][:count]],
            )
            self.nodes.append(node)
        assert sum(len(node.draws) for node in self.nodes) == draw_count

    def _mesh(self, info):
        name, at, *box = self._read(info, "2I6f")
        assert at >= self.sections[1][0]
        primitives = []
        (count,), at = self._read(at, "I"), at + 4
        for _ in range(count):
            attribute_count = self._read(at, "I")[0] - 1
            primitives.append(self._primitive(at + 4, attribute_count))
            at += 28 * attribute_count + 28
        bounds = np.reshape(box, (2, 3))
        return SimpleNamespace(name=self._name(name), primitives=primitives, bounds=bounds)

    def _primitive(self, at, count):
        *descriptors, last = (self._read(at + 16 * i, "3IB3s") for i in range(count + 1))
        assert last == (255, 1, 0, 0, b"\xff" * 3)
        numbers = [descriptor[0] for descriptor in descriptors]
        assert numbers == sorted(set(numbers))
        at += 16 * (count + 1)
        formats, arrays = {}, {}
        for number, components, kind, fraction, padding in descriptors:
            buffer, offset, entries = self._read(at, "3I")
            at += 12
            assert (buffer, padding) == (0, b"\xff" * 3)
            if number == 0:
                assert (components, kind, fraction, offset, entries) == (0,) * 5
                continue
            assert 1 <= entries <= 65535
            name = ATTRIBUTES[number]
            formats[name] = ([*(COLOR_BITS if "color" in name else NUMBER_TYPES)][kind], fraction)
            decode = self._colors if "color" in name else self._numbers
            arrays[name] = decode(name, components, *formats[name], offset, entries)
        index = np.dtype([(key, "u1" if len(arrays[key]) <= 255 else ">u2") for key in arrays])
        played = play(
            self._in_buffer(*self._read(at, "2I")),
            index.itemsize,
            skinned=0 in numbers,
            has_normals="normal" in arrays,
        )
        indices = played.vertices.copy().view(index)[:, 0]
        values = {name: array[indices[name]] for name, array in arrays.items()}
        return SimpleNamespace(formats=formats, arrays=arrays, values=values, **played._asdict())

    def _numbers(self, name, components, kind, fraction, offset, entries):
        width = 2 if "texcoord" in name else 3
        assert (components, fraction <= 31) == (name != "normal", True)
        if name == "normal":
            assert fraction == {"s8": 6, "s16": 14, "f32": fraction}[kind]
        dtype = np.dtype(NUMBER_TYPES[kind])
        raw = np.frombuffer(self._in_buffer(offset, entries * width * dtype.itemsize), dtype)
        assert np.isfinite(raw).all()
        return raw.reshape(-1, width).astype(float) / (1 if kind == "f32" else 2**fraction)

    def _colors(self, _, components, kind, fraction, offset, entries):
        assert (components, fraction) == ("a" in kind, 0)
        widths = COLOR_BITS[kind]
        raw = np.frombuffer(self._in_buffer(offset, entries * sum(widths) // 8), np.uint8)
        bits = np.unpackbits(raw.reshape(entries, -1), axis=1)
        colors = np.full((entries, 4), 255)
        for channel, own in enumerate(np.split(bits, np.cumsum(widths), axis=1)[: 3 + components]):
            colors[:, channel] = np.packbits(np.tile(own, 2)[:, :8], axis=1)[:, 0]
        return colors

    def _read_skin(self):
        count, binds, envelopes = self._read(self.sections[3][0], "3I")
        assert 1 <= count <= 65535
        self.inverse_binds = np.tile(np.eye(4), (len(self.nodes), 1, 1))
        self.inverse_binds[:, :3] = self._array(binds, (">f4", (3, 4)), len(self.nodes))
        self.envelopes = self._array(envelopes, _ENVELOPE, count)
        nodes, weights = self.envelopes["nodes"].astype(int), self.envelopes["weights"]
        assert ((nodes == NONE) == (weights == 0)).all()
        assert ((nodes == NONE) | (nodes < len(self.nodes))).all()
        assert ((np.diff(nodes) > 0) | (nodes[:, 1:] == NONE)).all()
        assert np.allclose(weights.sum(axis=1), 1, atol=1e-5)

    def _in_clips(self, offset, dtype, count):
        start, size = self.sections[6]
        assert offset % (2 if dtype == ">u2" else 4) == 0
        assert offset + count * np.dtype(dtype).itemsize <= size
        if count:
            self._clip_spans.append((offset, offset + count * np.dtype(dtype).itemsize))
        return self._array(start + offset, dtype, count)

    def _clips(self):
        self._clip_spans, clips = [], {}
        count = int(self._in_clips(0, ">u4", 1)[0])
        assert 1 <= count <= 65535
        for name, rate, frame_count, track_count, at in self._in_clips(4, _CLIP, count).tolist():
            assert (0 < rate < np.inf, 1 <= frame_count <= 65536) == (True, True)
            rows = self._in_clips(at, _TRACK, track_count).tolist()
            order = [row[:2] for row in rows]
            assert order == sorted(set(order))
            tracks = [self._track(row, frame_count) for row in rows]
            clips[self._name(name)] = SimpleNamespace(
                rate=rate,
                frame_count=frame_count,
                duration=(frame_count - 1) / rate,
                tracks=tracks,
                key_count=sum(track.key_count for track in tracks),
            )
        assert len(clips) == count, "two clips have one name"
        keys = [track.offset for clip in clips.values() for track in clip.tracks if track.mask]
        assert keys == sorted(keys)
        assert (np.diff(np.ravel(sorted(self._clip_spans))) >= 0).all(), "parts overlap"
        return clips

    def _track(self, row, frame_count):
        node, channel, mask, count, offset, step, base = row
        width = 4 if channel == 1 else 3
        assert (node < len(self.nodes), channel <= 2, mask < 1 << width) == (True,) * 3
        assert np.isfinite([step, *base]).all()
        assert channel == 1 or base[3] == 0
        frames, values = np.zeros(1, int), np.tile(base[:width].astype(float), (count or 1, 1))
        if mask:
            keyed = [i for i in range(width) if mask >> i & 1]
            assert count >= 2
            words = self._in_clips(offset, ">u2", count * (1 + len(keyed))).astype(int)
            frames = words[:count]
            assert (frames[0], frames[-1]) == (0, frame_count - 1)
            assert (np.diff(frames) > 0).all()
            values[:, keyed] += step * words[count:].reshape(count, -1)
        else:
            assert (count, offset, step) == (0, 0, 0)
        if channel == 1:
            assert values.any(axis=1).all(), "a rotation has no length"
            dots = (values[1:] * values[:-1]).sum(axis=1)  # 0 for a half turn, before rounding
            assert (dots >= -4 * step).all(), "keys change hemisphere"
        fields = {"mask": mask, "key_count": count, "offset": offset, "step": step}
        return SimpleNamespace(
            node=node, channel=CHANNELS[channel], frames=frames, values=values, **fields
        )

    def _check_draws(self):
        """No material may read an attribute that its mesh lacks."""
        for material, mesh in (draw for node in self.nodes for draw in node.draws):
            needs = {ATTRIBUTES[9 + source] for source in material.texgens["source"]}
            for channel in range(material.channel_count):
                for lit, ambient, source in material.channels[channel::2, :3]:
                    needs |= {"normal"} if lit else set()
                    needs |= {f"color{channel}"} if source or (lit and ambient) else set()
            assert all(needs <= primitive.formats.keys() for primitive in mesh.primitives)


_TEXGEN = np.dtype(
    [("type", "u1"), ("source", "u1"), ("slot", "u1"), ("pad", "u1"), ("matrix", ">f4", (3, 4))]
)
_ENVELOPE = np.dtype([("nodes", ">u2", 4), ("weights", ">f4", 4)])
_CLIP = np.dtype(">u4, >f4, >u4, >u4, >u4")
_TRACK = np.dtype(">u2, u1, u1, >u4, >u4, >f4, (4,)>f4")


def _local_matrix(translation, rotation, scale):
    assert abs(np.linalg.norm(rotation) - 1) < 1e-4
    x, y, z, w = rotation
    cross = np.array([(0, -z, y), (z, 0, -x), (-y, x, 0)])
    matrix = np.eye(4)
    matrix[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) * scale
    matrix[:3, 3] = translation
    return matrix


def _transformed(values, matrix):
    """`matrix` is one for all the vertices, or one for each."""
    linear = matrix[..., :3, :3]
    moved = {"position": np.einsum("...ij,...j->...i", linear, values["position"])}
    moved["position"] += matrix[..., :3, 3]
    if "normal" in values:
        inverse = np.linalg.pinv(linear)  # a clip may scale a node to nothing
        normals = np.einsum("...ji,...j->...i", inverse, values["normal"])
        moved["normal"] = normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-30)
    return values | moved
