"""Custom properties as channels, from each front end."""

import json

import bpy
import numpy as np
import pytest

import meshport
from meshport.cli import main
from meshport.features.pivot.ui.bake import MESHPORT_PT_pivot
from tests.files import codes, contents
from tests.pivot.blender.pivot_bakes import Baked, add_part, box_mesh, scatter, unlinked
from tests.ui.blender.panels import drawn


def add_parts(name, *values):
    parts = [add_part(f"Part{index}") for index in range(len(values))]
    for part, value in zip(parts, values, strict=True):
        if value is not None:
            part[name] = value
    return parts


@pytest.mark.parametrize("target", ["godot", "unreal"])
def test_every_type_is_stored_as_it_is(tmp_path, target):
    add_parts("V", 0.2, True, 0, [0.2, 0.4], [0.2, 0.4, 0.6], [0.2, 0.4, 0.6, 0.8], [False, True])
    expected = [[0.2, 0.2, 0.2, 1], [1, 1, 1, 1], [0, 0, 0, 1], [0.2, 0.4, 0, 1]]
    expected += [[0.2, 0.4, 0.6, 1], [0.2, 0.4, 0.6, 0.8], [0, 1, 0, 1]]
    textures = ["Propertyhdr:V", "Property:V", "Propertyhdr:V+Steps"]
    baked = Baked(tmp_path, target=target, textures=textures)
    halves, octets, paired = (texels[:7] for texels in baked.textures.values())
    assert (halves == np.array(expected, np.float16)).all()
    assert (octets == np.rint(np.multiply(expected, 255))).all()
    assert (paired == halves * [1, 1, 1, 0]).all()
    assert not baked.report.warnings


def test_a_part_without_it_gets_zero_and_one_warning(tmp_path):
    parts = add_parts("Age", -300.5, None, 2048)
    parts[0]["age"], parts[1]["age"], parts[2]["age"] = 0.2, True, 0
    textures = ["PivotPoint+Propertyhdr:Age", "Propertyhdr:age+Propertyhdr:Age"]
    baked = Baked(tmp_path, textures=[*textures, "Xaxis+Property:age"])
    assert baked.channel("Propertyhdr:Age").tolist() == [-300.5, 0, 2048]
    assert baked.channel("Propertyhdr:age")[:, 0] == pytest.approx([0.2, 1, 0], abs=1e-3)
    assert baked.channel("Property:age").tolist() == [51, 255, 0]
    (warning,) = baked.report.warnings
    assert (warning.code, warning.count) == ("NO_PROPERTY", 1)
    assert "Part1" in warning.message


@pytest.mark.parametrize("number", [2049, 2050, 4094, 4098, -4100, 65504])
def test_a_rounded_whole_number_is_reported(tmp_path, number):
    add_parts("Id", number)
    baked = Baked(tmp_path, textures=["PivotPoint+Propertyhdr:Id"])
    is_changed = float(baked.channel("Propertyhdr:Id")[0]) != number
    assert ("PROPERTY_ROUNDED" in codes(baked.report)) == is_changed


def test_an_instance_takes_its_own_value_or_its_instancers(tmp_path):
    shape = unlinked()
    shape["Own"] = 2
    field = scatter(add_part("Field"), shape, 2)
    field["Own"], field["Shared"] = 5, 7
    collection = bpy.data.collections.new("Group")
    collection.objects.link(shape)
    empty = bpy.data.objects.new("Empty", None)
    empty.instance_type, empty.instance_collection = "COLLECTION", collection
    empty["Own"], empty["Shared"] = 3, 9
    bpy.context.scene.collection.objects.link(empty)
    baked = Baked(tmp_path, textures=["Propertyhdr:Own+Propertyhdr:Shared"])
    assert sorted(baked.channel("Propertyhdr:Shared").tolist()) == [7, 7, 7, 9]
    assert baked.channel("Propertyhdr:Own")[baked.channel("Propertyhdr:Shared") == 9, 0] == 2


@pytest.mark.parametrize(
    ("value", "texture", "code", "words"),
    [
        ("3", "Propertyhdr:Heat", "BAD_PROPERTY", "Part1"),
        ({"a": 1}, "Propertyhdr:Heat", "BAD_PROPERTY", "Part1"),
        ([0.0] * 5, "Property:Heat", "BAD_PROPERTY", "Part1"),
        (["a"], "Property:Heat", "BAD_PROPERTY", "Part1"),
        ([0.1, 0.2], "Xaxis+Property:Heat", "BAD_PROPERTY", "as alpha needs"),
        (1.01, "Xaxis+Property:Heat", "OUT_OF_RANGE", "Part1.*Propertyhdr"),
        ([0, -0.01], "Property:Heat", "OUT_OF_RANGE", "Part1.*from 0 to 1"),
        (1e5, "PivotPoint+Propertyhdr:Heat", "OUT_OF_RANGE", "Part1.*keep the property"),
        (1, "Property:heat", "NO_PROPERTY", 'did you mean "Heat"'),
        (1, "Property:_Heat", "NO_PROPERTY", "rename it"),
    ],
)
def test_refusals(tmp_path, value, texture, code, words):
    add_parts("Heat", 0.5, value)
    with pytest.raises(meshport.Error, match=words) as caught:
        Baked(tmp_path, textures=[texture])
    assert caught.value.code == code
    assert not list(tmp_path.iterdir())


@pytest.mark.usefixtures("registered")
def test_the_front_ends_write_the_same_files(tmp_path):
    name = '../é+"x"\n'
    add_parts(name, 0.2, 0.6)
    settings = bpy.context.scene.meshport_pivot
    settings.rgb_0, settings.alpha_0 = "PivotRelative", "Propertyhdr"
    settings.alpha_property_0 = name
    settings.rgb_1 = "Quaternion"
    settings.save_model = False
    textures = [f"PivotRelative+Propertyhdr:{json.dumps(name)}", "Quaternion"]
    assert settings.textures.splitlines() == textures
    blend = str(tmp_path / "parts.blend")
    bpy.ops.wm.save_as_mainfile(filepath=blend)

    settings.directory = str(tmp_path / "panel")
    bpy.ops.meshport.bake_pivots(**vars(dict(drawn(MESHPORT_PT_pivot).buttons)["bake_pivots"]))
    baked = Baked(tmp_path / "python", textures=textures)
    assert baked.channel(textures[0].partition("+")[2]) == pytest.approx([0.2, 0.6], abs=1e-3)
    arguments = ["pivot", blend, "-o", str(tmp_path / "flags"), "--no-save-model"]
    assert main([*arguments, "--textures", *textures]) == 0
    jobs = tmp_path / "jobs.toml"
    jobs.write_text(
        '[[job]]\ncommand = "pivot"\ninput = "parts.blend"\noutput = "job"\n'
        f"options = {{ save_model = false, textures = {json.dumps(textures)} }}\n"
    )
    assert main(["batch", str(jobs)]) == 0
    for folder in ("panel", "flags", "job"):
        assert contents(tmp_path / folder) == contents(tmp_path / "python")


@pytest.mark.usefixtures("registered")
def test_a_row_keeps_its_names_when_its_depth_changes():
    settings = bpy.context.scene.meshport_pivot
    settings.rgb_0, settings.alpha_0 = "Propertyhdr", "Propertyhdr"
    drawn(MESHPORT_PT_pivot)
    settings.rgb_property_0, settings.alpha_property_0 = "Tint", "Age"
    settings.rgb_0 = "Property"
    assert settings.textures.splitlines()[0] == "Property:Tint+Property:Age"
    assert (settings.rgb_0, settings.alpha_0) == ("Property", "Property")
    assert (settings.rgb_property_0, settings.alpha_property_0) == ("Tint", "Age")


@pytest.mark.usefixtures("registered")
def test_the_first_channels_keep_their_numbers():
    items = bpy.context.scene.meshport_pivot.bl_rna.properties["rgb_0"].enum_items
    first = ["PivotPoint", "OriginPosition", "OriginExtents", "Xaxis", "Yaxis", "Zaxis"]
    assert [items[code].value for code in first] == list(range(6))


def test_rigged_parts_have_the_properties_of_their_object(tmp_path):
    add_part("Trunk", box_mesh((-0.1, -0.1, 0), (0.1, 0.1, 3)))["Heat"] = 2
    add_part("Arm", box_mesh((0.05, -0.05, 2), (1.5, 0.05, 2.1)))["Heat"] = 3
    baked = Baked(tmp_path, auto_rig=True, textures=["PivotRelative+Propertyhdr:Heat"])
    assert baked.channel("Propertyhdr:Heat").tolist() == [2, 3]
