"""Bad input gets an error that names the objects, before anything is changed or written."""

import bpy
import pytest

import meshport
from tests.files import contents
from tests.pivot.blender.pivot_bakes import Baked, add_part, add_tree, box_mesh, scatter, unlinked
from tests.scenes import link, scene_state

BUILD_UP = ["PivotPoint+SelectionOrder"]


@pytest.fixture
def refuse(tmp_path):
    """Bakes what the test has added beside a good tree, whose trunk must get no blame."""

    def refuse(*words, objects=None, **options):
        before = scene_state(), contents(tmp_path), sorted(tmp_path.rglob("*"))
        with pytest.raises(meshport.Error) as caught:
            meshport.bake_pivots(tmp_path / "out", objects, **options)
        assert (scene_state(), contents(tmp_path), sorted(tmp_path.rglob("*"))) == before
        for word in words:
            assert word in caught.value.message
        assert "Trunk" not in caught.value.message
        return caught.value

    parts = add_tree()
    for part in parts:
        part["SelectionOrder"] = 1
    parts[2].select_set(True)
    bpy.context.view_layer.objects.active = parts[3]
    return refuse


def test_one_part_too_many(refuse):
    scatter(add_part("Field"), unlinked(), 30721 - 7, step=(0.001, 0, 0), keep=False)
    refuse("30,721", "30,720", '"Field"')


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize(("target", "limit"), [("unreal", 655), ("godot", 65504)])
def test_a_pivot_beyond_a_half_float(refuse, tmp_path, target, limit, in_place):
    part = add_part("Far", location=(0, -1.001 * limit, 0))
    refuse('"Far"', target=target, in_place=in_place)
    part.location.y = -limit
    assert 65504 in abs(Baked(tmp_path, target=target, in_place=in_place).channel("PivotPoint"))


@pytest.mark.parametrize(
    "texture", ["OriginExtents", "OriginPosition", "PivotPoint+Diameter", "PivotPoint+Xwidth"]
)
def test_a_size_beyond_a_half_float(refuse, texture):
    add_part("Huge", box_mesh(high=(2000, 1, 1)))
    refuse('"Huge"', target="unreal", textures=["Xaxis", texture])


def test_a_vertex_that_is_no_number(refuse):
    add_part("Broken").data.vertices[3].co.x = float("nan")
    refuse('"Broken"')


@pytest.mark.parametrize("in_place", [False, True])
def test_no_free_uv_slot(refuse, in_place):
    add_part("Full", box_mesh(uv_maps=list("abcdefgh")))
    refuse('"Full"', in_place=in_place)


def test_in_place_overwrites_no_lightmap(refuse, tmp_path):
    part = add_part("Wall", box_mesh(uv_maps=["UVMap", "Lightmap"]))
    refuse('"Wall"', in_place=True)
    Baked(tmp_path, in_place=True, uv_layer=2)
    assert part.data.uv_layers.keys() == ["UVMap", "Lightmap", "PivotPainterMap"]


def test_shared_meshes_in_place(refuse):
    add_part("Twin2", add_part("Twin1").data)
    refuse('"Twin1"', '"Twin2"', in_place=True)


def test_instances_in_place(refuse):
    scatter(add_part("Field"), unlinked(), 3)
    refuse("Field", in_place=True)


def test_a_curve_in_place(refuse):
    link("Sign", bpy.data.curves.new("Sign", "FONT")).data.body = "A"
    refuse("Sign", in_place=True)


def test_a_mesh_of_another_file_in_place(refuse, tmp_path):
    mesh, path = box_mesh(), str(tmp_path / "library.blend")
    bpy.data.libraries.write(path, {mesh})
    with bpy.data.libraries.load(path, link=True) as (source, target):
        target.meshes = source.meshes
    add_part("Borrowed", target.meshes[0])
    refuse('"Borrowed"', in_place=True)


@pytest.mark.parametrize("in_place", [False, True])
def test_a_missing_selection_order(refuse, in_place):
    add_part("Roof")
    add_part("Door")
    refuse('"Roof"', '"Door"', textures=BUILD_UP, in_place=in_place)


@pytest.mark.parametrize("order", [-1, 30720, 1.5, float("nan"), "first", [1, 2]])
def test_a_selection_order_that_cannot_be_packed(refuse, order):
    add_part("Roof")["SelectionOrder"] = order
    refuse('"Roof"', textures=BUILD_UP)


def test_nothing_to_bake(refuse):
    refuse(objects=[])
    refuse(objects=[link("Empty"), link("Faceless", bpy.data.meshes.new("Faceless"))])


@pytest.mark.parametrize(
    ("options", "word"),
    [
        ({"textures": ["PivotPoint+Xextent"]}, "half floats"),
        ({"textures": ["Xaxis+Index"]}, "8 bits"),
        ({"textures": ["PivotPont"]}, "did you mean PivotPoint"),
        ({"textures": []}, "empty"),
        ({"uv_layer": 0}, "at least 1"),
        ({"uv_layer": 8}, "at most 7"),
        ({"target": "unity"}, "godot, unreal"),
        ({"inplace": True}, "did you mean in_place"),
    ],
)
def test_bad_options(refuse, options, word):
    assert refuse(word, **options).code == "BAD_OPTION"


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("blocked", ["pivots.json", "Bush.glb"])
def test_a_file_that_cannot_be_written(refuse, tmp_path, blocked, in_place):
    (tmp_path / "out" / blocked).mkdir(parents=True)
    assert refuse(blocked, in_place=in_place, overwrite=True).code == "CANNOT_WRITE"


def test_a_refusal_keeps_the_earlier_bake(refuse, tmp_path):
    baked = Baked(tmp_path / "out", save_model=True)
    add_part("Far", location=(1e5, 0, 0))
    refuse('"Far"')
    assert len(baked.merged.data.polygons) == 42
