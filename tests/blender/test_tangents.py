"""Our tangents beside those of Blender's calc_tangents."""

import bmesh
import bpy
import numpy as np
import pytest

from meshport.blender.capture.tangents import with_tangents
from meshport.snapshot import Attribute, Domain, Mesh
from tests.scenes import add_primitive

HALF_A_DEGREE = np.cos(np.radians(0.5))


def fetched(collection, name, width, dtype=np.float32):
    values = np.empty(len(collection) * width, dtype)
    collection.foreach_get(name, values)
    return values.reshape(-1, width) if width > 1 else values


def ours(data):
    starts = np.append(fetched(data.polygons, "loop_start", 1, np.int32), np.int32(len(data.loops)))
    mesh = Mesh(
        data.name,
        fetched(data.vertices, "co", 3),
        fetched(data.loops, "vertex_index", 1, np.int32),
        starts.astype(np.uint32),
        triangles=fetched(data.loop_triangles, "loops", 3, np.uint32),
        normals=Attribute(fetched(data.corner_normals, "vector", 3), Domain.CORNER),
        uv_sets=(Attribute(fetched(data.uv_layers[0].uv, "vector", 2), Domain.CORNER),),
    )
    return with_tangents([mesh])[0].tangents


def blenders(data):
    data.calc_tangents(uvmap=data.uv_layers[0].name)
    return np.c_[fetched(data.loops, "tangent", 3), fetched(data.loops, "bitangent_sign", 1)]


def differing(found, expected):
    """The corners that differ. Where Blender finds no direction, any will do."""
    is_turned = (found[:, :3] * expected[:, :3]).sum(axis=1) < HALF_A_DEGREE
    has_direction = np.linalg.norm(expected[:, :3], axis=1) > 0.5
    return np.flatnonzero((is_turned & has_direction) | (found[:, 3] != expected[:, 3])).tolist()


def edit(data, change):
    editable = bmesh.new()
    editable.from_mesh(data)
    change(editable)
    editable.to_mesh(data)
    editable.free()


def change_uvs(data, change):
    uvs = data.uv_layers[0].uv
    uvs.foreach_set("vector", change(fetched(uvs, "vector", 2)).astype(np.float32).ravel())


def some(count, share):
    return np.random.default_rng(1).random(count) < share


def smooth(data):
    data.shade_smooth()


def flat(data):
    data.shade_flat()


def sharp_edges(data):
    data.shade_smooth()
    data.edges.foreach_set("use_edge_sharp", some(len(data.edges), 0.3))


def custom_normals(data):
    data.shade_smooth()
    normals = fetched(data.vertex_normals, "vector", 3) + np.array([0.3, -0.2, 0.1])
    data.normals_split_custom_set_from_vertices(normals / np.linalg.norm(normals, axis=1)[:, None])


def as_made(data):
    pass


def triangles(data):
    edit(data, lambda editable: bmesh.ops.triangulate(editable, faces=editable.faces))


def mirrored_uvs(data):
    change_uvs(data, lambda uvs: np.abs(uvs - 0.47))


def tangled_uvs(data):
    uvs = np.random.default_rng(2).random((len(data.vertices), 2))
    change_uvs(data, lambda _: uvs[fetched(data.loops, "vertex_index", 1, np.int32)])


def uvs_without_area(data):
    tangled_uvs(data)
    change_uvs(data, lambda uvs: np.round(uvs * 2) / 2)


def uvs_in_one_point(data):
    change_uvs(data, np.zeros_like)


def collapsed_edges(data):
    for edge in data.edges[:][::17]:
        first, second = (data.vertices[index] for index in edge.vertices)
        first.co = second.co


def split_vertices(data):
    edit(data, lambda editable: bmesh.ops.split_edges(editable, edges=editable.edges[:][::2]))


def fins(data):
    """Three faces on an edge, all with the same UVs there."""

    def add_fins(editable):
        layer = editable.loops.layers.uv[0]
        for face in editable.faces[:][::5]:
            first, second = face.loops[0], face.loops[1]
            tip = editable.verts.new(face.calc_center_median() + 0.1 * face.normal)
            fin = editable.faces.new([first.vert, second.vert, tip])
            for corner, like in zip(fin.loops, face.loops, strict=False):
                corner[layer].uv = like[layer].uv

    edit(data, add_fins)


@pytest.mark.parametrize("shade", [smooth, flat, sharp_edges, custom_normals])
@pytest.mark.parametrize(
    "change",
    [
        as_made,
        triangles,
        mirrored_uvs,
        tangled_uvs,
        uvs_without_area,
        uvs_in_one_point,
        collapsed_edges,
        split_vertices,
        fins,
    ],
)
def test_tangents_are_within_half_a_degree_of_blenders(change, shade):
    for kind in "monkey", "uv_sphere", "cube":
        data = add_primitive(kind, kind).data
        # Exact symmetry makes directions cancel, and leaves only rounding to compare.
        places = fetched(data.vertices, "co", 3)
        places += np.random.default_rng(3).normal(0, 0.002, places.shape)
        data.vertices.foreach_set("co", places.ravel())
        change(data)
        data.update()
        shade(data)
        assert differing(ours(data), blenders(data)) == [], kind


@pytest.mark.parametrize("shade", [smooth, flat])
def test_ngons_have_the_tangents_of_their_triangles(shade):
    """calc_tangents refuses n-gons, so it gets them cut as Blender draws them."""
    data = add_primitive("cylinder", "Cylinder").data
    change_uvs(data, lambda uvs: uvs + 0.2 * uvs[:, ::-1] ** 2)
    shade(data)
    faces = [list(face.loop_indices) for face in data.polygons if face.loop_total == 4]
    faces += [
        list(t.loops) for t in data.loop_triangles if data.polygons[t.polygon_index].loop_total > 4
    ]
    sources = np.concatenate(faces)
    vertices = fetched(data.loops, "vertex_index", 1, np.int32)
    cut = bpy.data.meshes.new("Cut")
    cut.from_pydata(fetched(data.vertices, "co", 3), [], [vertices[f].tolist() for f in faces])
    cut.uv_layers.new()
    change_uvs(cut, lambda _: fetched(data.uv_layers[0].uv, "vector", 2)[sources])
    smooth(cut)
    if shade is flat:  # an n-gon's triangles share their normal to the last bit
        cut.set_sharp_from_angle(angle=0.01)
    assert differing(ours(data)[sources], blenders(cut)) == []


def test_the_bytes_do_not_depend_on_the_threads(monkeypatch):
    bpy.ops.mesh.primitive_uv_sphere_add(segments=200, ring_count=100)
    data = bpy.context.object.data
    smooth(data)
    found = []
    for threads in "1", "2", "5":
        monkeypatch.setenv("MESHPORT_THREADS", threads)
        found.append(ours(data))
    assert len({tangents.tobytes() for tangents in found}) == 1
    assert differing(found[0], blenders(data)) == []


@pytest.mark.release
def test_artists_models_have_blenders_tangents(samples):
    bpy.ops.import_scene.gltf(filepath=str(samples / "scene/gltf/Fox.glb"))
    for path in sorted((samples / "pivot/plants").glob("*.glb")):
        bpy.ops.import_scene.gltf(filepath=str(path))
    textured = [data for data in bpy.data.meshes if data.uv_layers]
    assert len(textured) > 1
    for data in textured:
        assert differing(ours(data), blenders(data)) == [], data.name
