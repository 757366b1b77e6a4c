"""A reader of .scenepack files in numpy, which shares nothing with the writer or the C loader."""

import json

import numpy as np
from PIL import Image

NONE = 0xFFFFFFFF
POSITION, NORMAL, TANGENT, COLOR, JOINTS, WEIGHTS, UV = range(7)
MAPS = (
    *("Albedo", "Metallic", "Roughness", "Normal", "Emission", "Occlusion", "Transmission"),
    *("Specular", "Coat", "CoatRoughness", "Sheen", "SheenRoughness", "SpecularTint", "SheenTint"),
)
FORMATS = {80: "BC4", 83: "BC5", 95: "BC6H", 98: "BC7", 99: "BC7"}
_TYPES = {0x1401: "u1", 0x1403: "<u2", 0x1405: "<u4", 0x1406: "<f4"}
_PACKED = 0x8D9F


def _record(fields):
    """From words such as `name`, `color:3f4`. A field without a type is a uint32."""
    return np.dtype([(*field.split(":"), "u4")[:2] for field in fields.split()])


_HEADER = _record(
    "magic:S8 version size section_count name axes camera sky world_color:3f4 tolerance:f4 "
    "bounds:(2,3)f4"
)
_SECTIONS = {
    "strings": np.dtype("u1"),
    "nodes": _record("name parent translation:3f4 basis content"),
    "bases": np.dtype("10f4"),
    "contents": _record("flags first_part part_count light camera properties"),
    "parts": _record("mesh material skeleton first_weight"),
    "meshes": _record(
        "name vertex_offset vertex_count stride index_offset index_count index_type "
        "first_attribute attribute_count first_morph morph_count joint_count bounds:(2,3)f4"
    ),
    "attributes": _record("semantic:u1 components:u1 type:u2 normalized:u2 offset:u2"),
    "vertices": np.dtype("u1"),
    "indices": np.dtype("u1"),
    "morphs": _record("name first_delta delta_count slider:2f4"),
    "deltas": _record("vertex position:3f4 normal:3i2 unused:i2"),
    "weights": np.dtype("f4"),
    "materials": _record(
        "albedo:4f4 metallic:f4 roughness:f4 emission:3f4 emission_intensity:f4 alpha_cutoff:f4 "
        "transmission:f4 ior:f4 specular:f4 coat:f4 coat_roughness:f4 sheen:f4 sheen_roughness:f4 "
        "specular_tint:3f4 sheen_tint:3f4 occlusion:f4 uv_offset:2f4 uv_rotation:f4 uv_scale:2f4 "
        "name blend_mode:u1 filter:u1 wrap:u1 flags:u1 occlusion_wrap maps:(14,2)u2"
    ),
    "textures": _record("name format width height level_count face_count offset size"),
    "pixels": np.dtype("u1"),
    "lights": _record(
        "color:3f4 energy:f4 range:f4 outer_angle:f4 inner_angle:f4 size:2f4 spread:f4 type shadows"
    ),
    "cameras": _record("fov:f4 ortho_height:f4 aspect:f4 near_z:f4 far_z:f4 projection"),
    "skeletons": _record("name first_joint joint_count"),
    "joints": _record("node inverse_bind:(4,4)f4"),
    "clips": _record("name flags duration:f4 frame_rate:f4 first_frame:f4 first_track track_count"),
    "tracks": _record("target:u1 field:u1 components:u1 flags:u1 record timeline first_value"),
    "timelines": _record("first_time key_count"),
    "times": np.dtype("f4"),
    "floats": np.dtype("f4"),
    "shorts": np.dtype("i2"),
}


class Pack:
    """Has an array for each section. Matrices are for row vectors."""

    def __init__(self, path):
        data = path.read_bytes()
        self.header = np.frombuffer(data, _HEADER, 1).view(np.recarray)[0]
        assert (self.header.magic, self.header["size"]) == (b"SCNPACK", len(data))
        table = np.frombuffer(data, "3u4", self.header.section_count, _HEADER.itemsize)
        spans = {kind: data[offset : offset + size] for kind, offset, size in table.tolist()}
        for kind, (name, record) in enumerate(_SECTIONS.items()):
            array = np.frombuffer(spans.get(kind, b""), record).copy()
            setattr(self, name, array.view(np.recarray) if record.names else array)
        shown = self.contents["flags"][self.nodes.content] & 1 == 0
        self.transforms = np.column_stack(
            [self.nodes.translation, self.bases[self.nodes.basis], shown]
        )

    def text(self, offset):
        return self.strings[offset:].tobytes().partition(b"\0")[0].decode()

    def find(self, section, name):
        return [self.text(offset) for offset in getattr(self, section).name].index(name)

    def content(self, name):
        return self.contents[self.nodes[self.find("nodes", name)].content]

    def properties(self, name):
        return json.loads(self.text(self.content(name).properties) or "{}")

    def parts_of(self, name):
        content = self.content(name)
        return self.parts[content.first_part :][: content.part_count]

    def triangles(self, mesh):
        kind = _TYPES[mesh.index_type]
        return np.frombuffer(self.indices, kind, mesh.index_count, mesh.index_offset).reshape(-1, 3)

    def attribute(self, mesh, semantic):
        """As a shader reads it, or None."""
        rows = self.vertices[mesh.vertex_offset :][: mesh.vertex_count * mesh.stride]
        rows = rows.reshape(-1, mesh.stride)
        for found in self.attributes[mesh.first_attribute :][: mesh.attribute_count]:
            if found.semantic == semantic and found.type == _PACKED:
                words = rows[:, found.offset :][:, :4].copy().view("i4")
                return np.hstack(
                    [*((words << shift >> 22) / 511 for shift in (22, 12, 2)), words >> 30]
                )
            if found.semantic == semantic:
                kind = np.dtype(_TYPES[found.type])
                values = (
                    rows[:, found.offset :][:, : kind.itemsize * found.components].copy().view(kind)
                )
                return values / np.iinfo(kind).max if found.normalized else values
        return None

    def image(self, index):
        """The largest level, or a cube's first face, as Pillow decodes it."""
        texture = self.textures[index]
        name, size = FORMATS[texture.format], (int(texture.width), int(texture.height))
        mode = {"BC4": "L", "BC7": "RGBA"}.get(name, "RGB")
        blocks = self.pixels[texture.offset :].tobytes()
        return np.array(Image.frombytes(mode, size, blocks, "bcn", int(name[2]), name))

    def play(self, clip, frame):
        """Changes the arrays to what a clip has on one of Blender's frames."""
        targets = self.transforms, self.weights, self.materials, self.lights, self.cameras
        time = np.float32((frame - float(clip.first_frame)) / float(clip.frame_rate))
        for track in self.tracks[clip.first_track :][: clip.track_count]:
            first, count = self.timelines[track.timeline].tolist()
            flags, width = track["flags"], int(track["components"])
            values = (self.shorts if flags & 4 else self.floats)[track.first_value :]
            keys = values[: count * width].reshape(count, width) / (32767 if flags & 4 else 1)
            place = np.interp(time, self.times[first:][:count], np.arange(count))
            a, b = keys[int(place)], keys[min(int(place) + 1, count - 1)]
            b = -b if flags & 2 and a @ b < 0 else b
            record = np.asarray(targets[track.target][track.record :][:1]).reshape(-1)
            floats = record.view("f4") if record.dtype.names else record
            floats[track["field"] :][:width] = a if flags & 1 else a + (b - a) * (place % 1)

    def show_frame(self, frame):
        for clip in self.clips[self.clips["flags"] & 1 == 1]:
            self.play(clip, frame)

    def worlds(self):
        worlds, unscaled = [], []
        for node, values in zip(self.nodes, self.transforms.astype(float), strict=True):
            spaces = unscaled if self.contents[node.content]["flags"] & 4 else worlds
            rigid, stretch = np.eye(4), np.eye(4)
            *axis, w = values[3:7] / np.linalg.norm(values[3:7])
            turn = np.cross(axis, np.eye(3))
            rigid[:3, :3] += 2 * w * turn + 2 * turn @ turn
            rigid[3, :3] = values[:3]
            stretch[(1, 2, 2), (0, 0, 1)] = values[10:13]
            stretch[:3] *= values[7:10, None]
            unscaled.append(rigid if node.parent == NONE else rigid @ spaces[node.parent])
            worlds.append(stretch @ unscaled[-1])
        return np.array(worlds)

    def morphed(self, part):
        """The positions and the normals."""
        mesh = self.meshes[part.mesh]
        positions = self.attribute(mesh, POSITION).astype(float)
        normals = self.attribute(mesh, NORMAL)[:, :3]
        for number, morph in enumerate(self.morphs[mesh.first_morph :][: mesh.morph_count]):
            deltas = self.deltas[morph.first_delta :][: morph.delta_count]
            weight = self.weights[part.first_weight + number]
            positions[deltas.vertex] += weight * deltas.position
            normals[deltas.vertex] += weight * deltas.normal / 16383
        return positions, normals

    def points(self, name):
        """The vertices of a node's parts, in the world."""
        worlds, found = self.worlds(), []
        for part in self.parts_of(name):
            points = np.insert(self.morphed(part)[0], 3, 1, axis=1)
            if part.skeleton == NONE:
                found.append(points @ worlds[self.find("nodes", name)])
                continue
            joints = self.joints[self.skeletons[part.skeleton].first_joint :]
            matrices = joints.inverse_bind @ worlds[joints.node]
            bones, weights = (self.attribute(self.meshes[part.mesh], s) for s in (JOINTS, WEIGHTS))
            found.append(np.einsum("vk,vi,vkij->vj", weights, points, matrices[bones]))
        return np.concatenate(found)[:, :3]
