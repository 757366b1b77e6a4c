"""What the texels hold, against the formulas and against another add-on's files."""

import json

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from tests.files import codes, contents
from tests.pivot.blender.pivot_bakes import (
    Baked,
    add_part,
    add_tree,
    box_mesh,
    scatter,
    unlinked,
    unpack,
)
from tests.scenes import link

HALF_RGB = ("PivotPoint", "OriginPosition", "OriginExtents")
HALF_ALPHA = ("Index", "Steps", "SelectionOrder", "Randomhdr", "Hierarchyhdr", "Diameter")
HALF_ALPHA += ("Diameterscaledhdr", "Xwidth", "Ydepth", "Zheight")
BYTE_RGB = ("Xaxis", "Yaxis", "Zaxis")
BYTE_ALPHA = ("Random", "Hierarchy", "Diameterscaled", "Xextent", "Yextent", "Zextent")
EVERY_PAIRING = [
    f"{rgb}+{alpha}"
    for rgbs, alphas in ((HALF_RGB, HALF_ALPHA), (BYTE_RGB, BYTE_ALPHA))
    for rgb in rgbs
    for alpha in alphas
]
MAX_PARTS = 30720


def pack_texture_bits(index):
    """Pivot Painter's function of that name: the bits of a float32."""
    half = np.asarray(index, np.uint32) + 1024
    exponent = np.where(half & 0x7FFF, ((half >> 10 & 0x1F) + 127 - 15) << 23, 0)
    return (half & 0x8000) << 16 | exponent | (half & 0x3FF) << 13


def bits(halves):
    return halves.astype(np.float32).view(np.uint32)


def half_step(values):
    return 2 ** np.floor(np.log2(np.maximum(np.abs(values), 2**-14)) - 10)


def expected_channels(obj, parts, target, unit):
    """Before rounding; bytes run to 255."""

    def convert(v):
        return np.array((v[0], -v[1], v[2]) if target == "unreal" else (v[0], v[2], -v[1]))

    def extent(length):
        return 255 * np.clip(length * unit * 100 / 8, 1, 256) / 256

    def level(part):
        return 1 + level(part.parent) if part.parent else 0

    k = unit * (100 if target == "unreal" else 1)
    matrix, points = np.array(obj.matrix_world), np.array([v.co for v in obj.data.vertices])
    low, high = points.min(axis=0), points.max(axis=0)
    scales = np.linalg.norm(matrix[:3, :3], axis=0)
    lengths = (high - low) * scales
    position = level(obj) / max(map(level, parts))
    values = {
        "PivotPoint": k * convert(matrix[:3, 3]),
        "OriginPosition": k * convert(matrix @ [*(low + high) / 2, 1]),
        "OriginExtents": k * lengths,
        "Index": pack_texture_bits([parts.index(obj.parent or obj)]).view(np.float32)[0],
        "SelectionOrder": pack_texture_bits([obj["SelectionOrder"]]).view(np.float32)[0],
        "Steps": level(obj),
        "Hierarchyhdr": position,
        "Hierarchy": 255 * position,
        "Diameter": k * np.linalg.norm(high - low),
        "Diameterscaledhdr": k * np.linalg.norm(lengths),
        "Diameterscaled": extent(np.linalg.norm(lengths)),
    }
    for j, width in enumerate(("Xwidth", "Ydepth", "Zheight")):
        values[width] = k * lengths[j] / (1 if target == "unreal" else 8)
        values[f"{width[0]}axis"] = 255 * (convert(matrix[:3, j] / scales[j]) + 1) / 2
        values[f"{width[0]}extent"] = extent(lengths[j])
    return values


@pytest.mark.parametrize("target", ["godot", "unreal"])
@pytest.mark.parametrize(("unit", "size"), [(1, 1), (0.01, 100), (0.3048, 2), (5, 1), (1, 0.02)])
def test_every_pairing_holds_the_nearest_value(tmp_path, target, unit, size):
    bpy.context.scene.unit_settings.scale_length = unit
    parts = add_tree(size)
    for part, order in zip(parts, (3, 1, 1, 30719, 1024, 7, 2), strict=True):
        part["SelectionOrder"] = order
    expected = [expected_channels(part, parts, target, unit) for part in parts]
    baked = Baked(tmp_path, target=target, textures=EVERY_PAIRING)
    assert baked.names == [part.name for part in parts]
    assert ["+".join(pair) for pair in baked.textures] == EVERY_PAIRING
    for (rgb, alpha), texels in baked.textures.items():
        for code, actual in ((rgb, texels[:7, :3]), (alpha, texels[:7, 3])):
            if not code.startswith("Random"):
                step = 1 if actual.dtype == np.uint8 else half_step(actual.astype(float))
                error = np.abs(actual.astype(float) - [values[code] for values in expected])
                assert (error <= 0.505 * step).all(), code


def test_every_index_is_packed_as_pivot_painter_does(tmp_path):
    """Without a mesh to hang from, each instance is a root, which stores its own index."""
    scatter(add_part("Field"), unlinked(), MAX_PARTS, step=(0.001, 0, 0), keep=False)
    baked = Baked(tmp_path, textures=["PivotPoint+Index", "PivotPoint+Randomhdr"])
    every = np.arange(MAX_PARTS)
    assert (baked.width, baked.height) == (256, 120)
    assert baked.parents == every.tolist()
    assert np.array_equal(bits(baked.channel("Index")), pack_texture_bits(every))
    assert np.array_equal(unpack(baked.channel("Index")), every)
    assert np.array_equal(np.bincount(baked.corner_parts(baked.merged.data)), [24] * MAX_PARTS)
    # Only this many parts meet the random values that would round up to 1.
    assert 0.99 < baked.channel("Randomhdr").max() < 1


def test_unreal_target_matches_gvgeos_add_on(tmp_path, samples):
    theirs = json.loads((samples / "pivot/gvgeo/tree23.json").read_text())
    bpy.context.scene.unit_settings.scale_length = theirs["unit_scale"]
    for entry in theirs["objects"]:
        mesh = bpy.data.meshes.new(entry["name"])
        mesh.from_pydata(entry["vertices"], [], entry["faces"])
        part = link(entry["name"], mesh, location=entry["location"], scale=entry["scale"])
        part.rotation_euler = entry["rotation_euler_xyz"]
        part.parent = bpy.data.objects.get(entry["parent"] or "")
        part["SelectionOrder"] = entry["selection_order"]
    pairs = [f"{texture['rgb']}+{texture['alpha']}" for texture in theirs["textures"]]
    baked = Baked(tmp_path, target="unreal", textures=pairs)
    names = [entry["name"] for entry in theirs["objects"]]
    places = [baked.names.index(name) for name in names]
    sheared = [5, 7, 8, 13, 14, 15, 16, 17, 19]

    assert len(baked.textures) == 14
    for texture in theirs["textures"]:
        rgb, alpha = texture["rgb"], texture["alpha"]
        actual = baked.textures[rgb, alpha][places]
        expected = np.array(texture["pixels_top_row_first"][:23], actual.dtype)
        if rgb == "OriginPosition":  # they leave this one right-handed
            expected[:, 1] *= -1
        if rgb in ("Yaxis", "Zaxis"):  # they go through Euler angles, which know no shear
            expected[sheared, :3] = actual[sheared, :3]
        if alpha in ("Xwidth", "Ydepth", "Zheight"):  # they divide by 8, and Epic does not
            expected[:, 3] *= 8
        if alpha == "Index":
            parents = [baked.names[index] for index in unpack(actual[:, 3])]
            assert parents == [names[index] for index in unpack(expected[:, 3])]
            actual, expected = actual[:, :3], expected[:, :3]
        np.testing.assert_array_equal(actual, expected, texture["file"])


@pytest.mark.parametrize(
    ("target", "pivot", "axis"),
    [("unreal", [100, -200, 300], [204, 25, 128]), ("godot", [1, 3, -2], [204, 128, 25])],
)
def test_a_part_worked_out_by_hand(tmp_path, target, pivot, axis):
    rows = (1.2, -0.8, 0, 1), (1.6, 0.6, 0, 2), (0, 0, 1, 3), (0, 0, 0, 1)
    add_part("Leaf", matrix_world=Matrix(rows))
    baked = Baked(tmp_path, target=target)
    assert baked.by_name("PivotPoint") == {"Leaf": pivot}
    assert baked.by_name("Xaxis")["Leaf"] == pytest.approx(axis, abs=1)
    assert baked.by_name("Xextent") == {"Leaf": 12}
    assert not baked.report.warnings


@pytest.mark.parametrize(
    ("count", "size"),
    [(1, (1, 1)), (2, (2, 1)), (4, (2, 2)), (5, (4, 2)), (23, (8, 3)), (100, (16, 7))],
)
def test_size_and_unused_texels(tmp_path, count, size):
    for index in range(count):
        add_part(f"Blade{index:03}", location=(index / 8, 1, 1))
    baked = Baked(tmp_path)
    assert (baked.width, baked.height) == size
    pivots, axes = baked.textures.values()
    assert pivots[:count, 0].tolist() == [index / 8 for index in range(count)]
    assert unpack(pivots[:, 3]).tolist() == list(range(len(pivots)))
    assert not pivots[count:, :3].any()
    assert not axes[count:].any()


def test_alpha_is_one_unless_chosen(tmp_path):
    add_part("Leaf")
    baked = Baked(tmp_path, textures=["PivotPoint", "Xaxis"])
    assert baked.textures["PivotPoint", None][0, 3] == 1
    assert baked.textures["Xaxis", None][0, 3] == 255


def test_random_values_follow_the_name_and_the_seed(tmp_path):
    parts = [add_part(f"Leaf{index}") for index in range(200)]
    textures = "PivotPoint+Randomhdr", "Xaxis+Random"
    baked = Baked(tmp_path, parts, textures=textures)
    values = baked.channel("Randomhdr").astype(float)
    assert ((values >= 0) & (values < 1)).all()
    assert np.histogram(values, 4, (0, 1))[0].min() > 30
    assert np.abs(baked.channel("Random") - 255 * values).max() < 0.65
    fewer = Baked(tmp_path, parts[50:], textures=textures).by_name("Randomhdr")
    assert fewer.items() < baked.by_name("Randomhdr").items()
    reseeded = Baked(tmp_path, parts, textures=textures, seed=1).channel("Randomhdr")
    assert abs(np.corrcoef(values, reseeded)[0, 1]) < 0.25


def assert_warned(baked, code, name):
    assert codes(baked.report) == [code]
    assert f'"{name}"' in baked.report.warnings[0].message


def test_a_flattened_axis_keeps_its_direction(tmp_path):
    add_part("Flat", scale=(1, 0, 1))
    baked = Baked(tmp_path, target="unreal", textures=["Yaxis+Yextent"])
    assert baked.textures["Yaxis", "Yextent"][0].tolist() == [128, 0, 128, 1]
    assert_warned(baked, "ZERO_AXIS", "Flat")


def test_a_part_too_long_for_its_byte_is_clamped_with_a_warning(tmp_path):
    add_part("Redwood", box_mesh(high=(30, 1, 1)))
    baked = Baked(tmp_path)
    assert baked.by_name("Xextent") == {"Redwood": 255}
    assert_warned(baked, "TOO_LONG", "Redwood")


def test_a_far_part_gets_a_warning(tmp_path):
    add_part("Far", location=(500, 0, 0))
    assert_warned(Baked(tmp_path), "FAR_FROM_ORIGIN", "Far")


def test_a_fifth_level_gets_a_warning_for_unreal(tmp_path):
    parts = add_tree()
    assert codes(Baked(tmp_path, parts, target="unreal").report) == []
    parts.append(add_part("Bud", parent=parts[4]))
    assert_warned(Baked(tmp_path, parts, target="unreal"), "TOO_DEEP", "Bud")


def test_blender_reads_the_same_texels(tmp_path):
    add_tree()
    baked = Baked(tmp_path)
    for entry, texels in zip(baked.description["textures"], baked.textures.values(), strict=True):
        image = bpy.data.images.load(str(tmp_path / entry["file"]))
        image.colorspace_settings.name, image.alpha_mode = "Non-Color", "CHANNEL_PACKED"
        read = np.array(image.pixels).reshape(baked.height, -1, 4)[::-1].reshape(-1, 4)
        assert np.array_equal((255 * read).round() if texels.dtype == np.uint8 else read, texels)


def test_colour_management_changes_nothing(tmp_path):
    parts, view = add_tree(), bpy.context.scene.view_settings
    view.view_transform = "Standard"
    Baked(tmp_path / "standard", parts, target="unreal")
    view.view_transform, view.exposure = "AgX", 2
    Baked(tmp_path / "agx", parts, target="unreal")
    assert contents(tmp_path / "agx") == contents(tmp_path / "standard")
    assert (view.view_transform, view.exposure) == ("AgX", 2)


def test_description_and_epics_file_names(tmp_path):
    add_tree()
    baked = Baked(tmp_path, target="unreal", uv_layer=2)
    exr = "Bush_rgb_PivotPos_a_ParentIndexInt_UV_3.exr"
    png = "Bush_rgb_XVector_a_XExtentDividedby2048reaches2048_UV_3.png"
    assert baked.description["textures"] == [
        {"file": exr, "rgb": "PivotPoint", "alpha": "Index"},
        {"file": png, "rgb": "Xaxis", "alpha": "Xextent"},
    ]
    assert (baked.description["target"], baked.description["uv_layer"]) == ("unreal", 2)
    assert baked.names == ["Bush", "Trunk", "Arm", "Twig", "Leaf", "Leaf2", "arm"]
    assert baked.parents == [0, 1, 1, 2, 3, 3, 1] == unpack(baked.channel("Index")).tolist()
    written = {path.name for path in baked.report.files}
    assert (
        written
        == contents(tmp_path).keys() - {".Bush.pivots.meshport"}
        == {exr, png, "pivots.json"}
    )


@pytest.mark.parametrize("name", ['Oak/old: "big"', "../Oak", "Eiche ä 樫"])
def test_any_name_is_kept_and_makes_files_in_the_folder(tmp_path, name):
    add_part(name)
    baked = Baked(tmp_path / "out", target="unreal")
    assert baked.names == [name]
    assert {path.parent for path in tmp_path.rglob("*.*")} == {tmp_path / "out"}
    assert not any(set(path.name) & set('":') for path in baked.report.files)


@pytest.mark.parametrize(
    ("order", "ranked"), [("height", "CAB"), ("distance", "BAC"), ("level", "BCA"), ("name", "ABC")]
)
def test_generated_orders(tmp_path, order, ranked):
    b = add_part("B", location=(5, 0, 3))
    c = add_part("C", parent=b, location=(-5, 0, -2))
    a = add_part("A", parent=c, location=(3, 0, 1))
    a["SelectionOrder"] = 9
    bpy.context.scene.cursor.location = 6, 0, 3
    baked = Baked(tmp_path, textures=["PivotPoint+SelectionOrder"], order=order)
    assert baked.by_name("SelectionOrder") == dict(zip(ranked, (1, 2, 3), strict=True))
    assert [part.get("SelectionOrder") for part in (a, b, c)] == [9, None, None]
