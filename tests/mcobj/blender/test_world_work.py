"""A world keeps its header, block types and materials through an artist's work, beside MCprep."""

import shutil

import bpy
import numpy as np
import pytest

import meshport
from meshport.commands import open_input
from tests.batch.running import paint
from tests.files import codes
from tests.readers.mcobj_header import read_strictly, world_coordinates
from tests.readers.obj import read_obj
from tests.scenes import add_cube


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.obj"


def chunk(path, exporter="jmc2obj", x=100, more="", **changes):
    """Writes stone at (x, 64, 200) and glass two blocks on, with a texture folder of its own."""
    origin = -0.5 if exporter == "jmc2obj" else 0.0
    values = {
        "version": 1,
        "exporter": exporter,
        "world_name": "Isle",
        "world_path": "C:/saves/Isle",
        "export_bounds_min": (x, 64, 200),
        "export_bounds_max": (x + 7, 71, 207),
        "export_offset": (-float(x), -64.0, -200.0),
        "block_scale": 1.0,
        "block_origin_offset": (origin,) * 3,
        "z_up": "false",
        "texture_type": "INDIVIDUAL_TILES",
        "has_split_blocks": "true",
    } | changes
    text = "".join(f"# {key}: {value}\n" for key, value in values.items())
    text = f"# COMMON_MC_OBJ_START\n{text}{more}# COMMON_MC_OBJ_END\nmtllib {path.stem}.mtl\n"
    path.with_suffix("").mkdir()
    mtl = ""
    for start, block in (0, "stone"), (2, "glass"):
        paint(path.with_suffix("") / f"{block}.png")
        mtl += f"newmtl {block}\nmap_Kd {path.stem}/{block}.png\n"
        corners = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]) + origin + (start, 0, 0)
        text += "".join(f"v {a} {b} {c}\n" for a, b, c in corners)
        text += (
            f"o {block}\nusemtl {block}\nf {' '.join(str(2 * start + i) for i in (1, 2, 3, 4))}\n"
        )
    path.write_text(text)
    path.with_suffix(".mtl").write_text(mtl)
    return path


def points(*paths):
    found = [world_coordinates(read_obj(path).positions, read_strictly(path)) for path in paths]
    return np.unique(np.concatenate(found).round(4), axis=0).tolist()


def materials_by_owner(path):
    found = {}
    for face in read_obj(path).faces:
        found.setdefault(face.owner, set()).add(face.material)
    return found


def groups_of(path):
    """Returns the materials of each `g` of a file."""
    found = {}
    for words in map(str.split, path.read_text().splitlines()):
        if words[:1] == ["g"]:
            group = found.setdefault(words[1], set())
        elif words[:1] == ["usemtl"]:
            material = words[1]
        elif words[:1] == ["f"]:
            group.add(material)
    return {name: materials for name, materials in found.items() if materials}


def test_mcpreps_preference_follows_worlds_only(tmp_path):
    class Preferences(bpy.types.AddonPreferences):
        bl_idname = "bl_ext.user_default.mcprep"
        MCprep_exporter_type: bpy.props.EnumProperty(
            items=[(name, name, "") for name in ("(choose)", "jmc2obj", "Mineways")]
        )

    bpy.utils.register_class(Preferences)
    addon = bpy.context.preferences.addons.new()
    addon.module = Preferences.bl_idname
    plain = tmp_path / "plain.obj"
    plain.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    chosen = []
    try:
        for path in plain, chunk(tmp_path / "a.obj", "mineways"), plain, chunk(tmp_path / "b.obj"):
            meshport.import_obj(path)
            chosen.append(addon.preferences.MCprep_exporter_type)
    finally:
        bpy.context.preferences.addons.remove(addon)
        bpy.utils.unregister_class(Preferences)
    assert chosen == ["(choose)", "Mineways", "Mineways", "jmc2obj"]


def test_old_jmc2obj_files_keep_their_exporter_and_export_together(samples, tmp_path, out):
    source = samples / "mcobj/jmc2obj_test_1_14_4.obj"
    meshport.import_obj(source)
    meshport.import_obj(shutil.copy(source, tmp_path / "next.obj"))
    assert bpy.data.objects["torch"]["PARENTED_EMPTY"]["exporter"] == "jmc2obj"
    meshport.export_obj(out)
    header = read_strictly(out)
    assert (header["exporter"], header["block_origin_offset"]) == ("jmc2obj", (-0.5,) * 3)
    assert materials_by_owner(out) == groups_of(source)


@pytest.mark.parametrize("name", ["texs", "single"])
def test_mineways_block_types_survive_two_trips_beside_a_prop(samples, tmp_path, name):
    source = samples / f"mcobj/mineways_test_{name}_1_14_4.obj"
    meshport.import_obj(source)
    prop = add_cube()
    prop.name, prop.parent = "Statue", bpy.data.objects["Stone"].parent
    shared = bpy.data.objects["Stone"].active_material
    prop.data.materials.append(shared)
    expected = groups_of(source) | {"Statue": {shared.name}}
    for path in tmp_path / "first.obj", tmp_path / "second.obj":
        meshport.export_obj(path)
        assert materials_by_owner(path) == expected
        open_input(path)


def test_block_types_survive_mcpreps_import(samples, out):
    source = samples / "mcobj/mineways_test_texs_1_14_4.obj"
    header = meshport.import_obj(source).stats["header"]
    open_input(samples / "mcobj/mcprep_imported_mineways_old.blend")
    for key, value in header.items():  # as if the file had had a header
        bpy.data.objects["mcprep_obj_empty"][key] = value
    meshport.export_obj(out)
    assert materials_by_owner(out).keys() == groups_of(source).keys()


def test_asking_to_split_merges_props_too(tmp_path, out):
    meshport.import_obj(chunk(tmp_path / "a.obj"))
    add_cube().data.materials.append(bpy.data.materials["stone"])
    meshport.export_obj(out, split_blocks=True)
    assert materials_by_owner(out).keys() == {"stone", "glass"}


@pytest.mark.parametrize(
    ("scene", "later"),
    [
        ("released/0.1.0/project.blend", "released/0.1.0/demo/obj/island.obj"),
        ("mcobj/mcprep_prepped_jmc2obj.blend", "mcobj/jmc_plain.obj"),
        ("mcobj/mcprep_imported_mineways_old.blend", "mcobj/mineways_test_texs_1_14_4.obj"),
    ],
)
def test_a_later_chunk_uses_the_materials_of_a_saved_scene(samples, scene, later):
    open_input(samples / scene)
    before = set(bpy.data.materials)
    meshport.import_obj(samples / later)
    assert set(bpy.data.materials) == before


@pytest.mark.parametrize(
    ("changes", "is_repainted", "is_shared"),
    [
        ({}, True, True),
        ({"world_name": "Other"}, False, True),
        ({"world_name": "Other"}, True, False),
        ({"texture_type": "ATLAS"}, True, False),
    ],
)
def test_which_files_share_a_block_material(tmp_path, changes, is_repainted, is_shared):
    meshport.import_obj(chunk(tmp_path / "a.obj"))
    later = chunk(tmp_path / "b.obj", x=108, **changes)
    if is_repainted:
        image = bpy.data.images.new("other", 2, 2)
        image.save(filepath=str(tmp_path / "b/stone.png"))
    meshport.import_obj(later)
    assert ("stone.001" not in bpy.data.materials) == is_shared


@pytest.mark.parametrize("how", ["eye", "disabled", "excluded"])
@pytest.mark.parametrize("moved", [["glass"], ["glass", "stone"]])
def test_hidden_objects_tell_an_edit_from_a_move(tmp_path, out, how, moved):
    meshport.import_obj(chunk(tmp_path / "a.obj"))
    stone = bpy.data.objects["stone"]
    if how == "excluded":
        collection = bpy.data.collections.new("off")
        bpy.context.scene.collection.children.link(collection)
        stone.users_collection[0].objects.unlink(stone)
        collection.objects.link(stone)
        bpy.context.view_layer.layer_collection.children["off"].exclude = True
    stone.hide_viewport = how == "disabled"
    if how == "eye":
        stone.hide_set(True)
    bpy.context.view_layer.update()
    for name in moved:
        bpy.data.objects[name].location.z += 2
    meshport.export_obj(out)
    assert read_strictly(out)["export_offset"] == (-100, -62 if "stone" in moved else -64, -200)


@pytest.mark.parametrize(("z_up", "by_key"), [("false", False), ("true", False), ("false", True)])
def test_the_header_outlives_the_empty(tmp_path, out, z_up, by_key):
    first = chunk(tmp_path / "a.obj", more="# dimension: minecraft:the_end\n", z_up=z_up)
    meshport.import_obj(first)
    meshport.export_obj(out)
    before = out.read_text()
    empty = bpy.data.objects["stone"].parent
    if by_key:
        with bpy.context.temp_override(selected_objects=[empty]):
            bpy.ops.object.delete()
    else:
        bpy.data.objects.remove(empty)
    assert "Isle_mcprep_empty" not in bpy.context.scene.objects
    assert meshport.export_obj(out).warnings == []
    assert out.read_text() == before
    assert "# dimension: minecraft:the_end\n" in before
    meshport.import_obj(chunk(tmp_path / "b.obj", x=108, z_up=z_up))
    assert bpy.data.objects["stone.001"].bound_box[0][0] == 7.5


def test_a_header_that_only_mcpreps_empty_held_is_missed(samples, out):
    open_input(samples / "mcobj/mcprep_prepped_jmc2obj.blend")
    bpy.data.objects.remove(bpy.data.objects["Tiny World_mcprep_empty"])
    assert codes(meshport.export_obj(out)) == ["HEADER_LOST"]


def test_a_linked_world_keeps_its_blocks_and_takes_a_chunk(tmp_path, out):
    first, second = chunk(tmp_path / "a.obj"), chunk(tmp_path / "b.obj", x=108)
    meshport.import_obj(first)
    inner = bpy.data.objects["stone"].users_collection[0]
    inner.instance_offset = 1, 0, 0
    outer, nested = bpy.data.collections.new("set"), bpy.data.objects.new("nested", None)
    nested.instance_type, nested.instance_collection, nested.location = (
        "COLLECTION",
        inner,
        (0, 0, 3),
    )
    outer.objects.link(nested)
    bpy.data.libraries.write(str(tmp_path / "set.blend"), {outer})
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.wm.link(directory=str(tmp_path / "set.blend/Collection"), filename="set")
    bpy.context.scene.objects["set"].location.x = 11
    meshport.export_obj(out)
    assert read_strictly(out) == read_strictly(first) | {"export_offset": (-90, -61, -200)}
    assert points(out) == points(first)
    meshport.import_obj(second)
    meshport.export_obj(out)
    assert points(out) == points(first, second)


@pytest.mark.parametrize("order", [1, -1])
def test_pieces_from_two_exporters_are_one_world(tmp_path, out, order):
    spelled = {"world_name": "My Isle", "world_path": "Z:/Users/jo/saves/Isle/"}
    files = [chunk(tmp_path / "a.obj"), chunk(tmp_path / "b.obj", "mineways", 108, **spelled)]
    for path in files[::order]:
        meshport.import_obj(path)
    meshport.export_obj(out)
    assert points(out) == points(*files)
    keys = "exporter", "export_offset", "block_origin_offset"
    ours, theirs = read_strictly(out), read_strictly(files[::order][0])
    assert [ours[key] for key in keys] == [theirs[key] for key in keys]
