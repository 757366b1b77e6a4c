"""Artists' plants have the same mean colour in Godot 4 as in Cycles."""

import bpy
import numpy as np
import pytest
from PIL import Image

import meshport
from tests import scenes
from tests.pivot.engine import godot4, in_cycles
from tests.pivot.engine.godot4 import COMPATIBILITY, FORWARD_PLUS, Shot

pytestmark = pytest.mark.release
MOST_ERROR = 8  # of 255
LIGHTS = {
    "sun": {"sun": True, "shadows": False, "ambient": 0.25, "sky": True},
    "sky": {"sky": True},
}


def stand_in_for(image, folder):
    """The samples come without their texture files: bark, leaves, or a normal map."""
    y, x = np.mgrid[:256, :256] / 256
    wave = np.sin(x * 50 + 3 * np.sin(y * 19))[..., None]
    name, alpha = image.name.lower(), np.full((256, 256), 255)
    color = (110, 75, 45) + wave * 25
    if "_normal." in f"{name}.":
        color = (128, 128, 250) + wave * (40, 0, 0)
    elif "bark" not in name:
        color = (70, 140, 45) + wave * 25
        if "lea" in name:
            alpha = ((0.4 - np.hypot(x * 4 % 1 - 0.5, y * 4 % 1 - 0.5)) * 64).clip(0, 1) * 255
    path = folder / f"{bpy.path.clean_name(image.name)}.png"
    Image.fromarray(np.dstack([color, alpha]).astype(np.uint8)).save(path)
    image.filepath = str(path)
    image.reload()


def load(path, folder):
    """Returns the middle and the size of the plant, which is in the scene."""
    scenes.reset()
    importers = bpy.ops.import_scene
    (importers.gltf if path.suffix == ".glb" else importers.fbx)(filepath=str(path))
    for image in bpy.data.images:
        if not image.size[0]:
            stand_in_for(image, folder)
    for material in bpy.data.materials:
        material.use_backface_culling = False  # which Cycles ignores
        for link in scenes.principled(material).inputs["Alpha"].links:
            if link.from_node.type == "TEX_IMAGE":  # without its file, the importer took the colour
                scenes.feed(material, link.to_socket, link.from_node.outputs["Alpha"])
    meshes = [obj for obj in bpy.context.scene.objects if obj.type == "MESH"]
    points = np.array([obj.matrix_world @ v.co for obj in meshes for v in obj.data.vertices])
    return (points.min(axis=0) + points.max(axis=0)) / 2, float(np.ptp(points, axis=0).max())


def shade_flat():
    """Cycles loses light where a normal leans from its face. Even light needs no such normals."""
    for obj in bpy.context.scene.objects:
        if obj.type == "MESH":
            with bpy.context.temp_override(object=obj):
                bpy.ops.mesh.customdata_custom_splitnormals_clear()
            obj.data.shade_flat()


@pytest.fixture(scope="module")
def plants(samples, tmp_path_factory):
    """The project, the shots, and what Cycles draws for each."""
    godot4.program()
    project, images = tmp_path_factory.mktemp("plants"), tmp_path_factory.mktemp("cycles")
    (project / "project.godot").write_text("config_version=5\n")
    shots, wanted = {}, {}
    for path in sorted((samples / "pivot" / "plants").glob("*.[gf][lb][bx]")):
        middle, size = load(path, images)
        scene, still = f"{path.stem}/Plant_wind_godot4.tscn", {"wind_strength": 0}
        metals = [scenes.principled(m).inputs["Metallic"].default_value for m in bpy.data.materials]
        if max(metals, default=1) == 1:  # it has no material, or is all metal, which Godot dims
            continue
        report = meshport.bake_pivots(project / path.stem, name="Plant")
        bpy.data.objects.remove(bpy.data.objects[report.stats["merged_object"]])
        materials = [file.read_text() for file in (project / path.stem).glob("*_godot4.tres")]
        for light, fields in LIGHTS.items():
            name = f"{path.stem} {light}"
            if light == "sky":
                shade_flat()
            elif any("rounded_normals" in text for text in materials):
                continue  # Cycles turns these round on back faces, which then get no sun
            shots[name] = Shot(scene, tuple(middle[::2]), size * 1.05, still, (128, 128), **fields)
            wanted[name] = in_cycles.draw(shots[name], images / f"{name}.png", 8)
    godot4.import_project(project)
    return project, shots, wanted


@pytest.mark.parametrize("method", [COMPATIBILITY, FORWARD_PLUS])
def test_each_plant_has_blenders_mean_color(plants, method):
    project, shots, wanted = plants
    drawn = godot4.draw(project, shots, method)
    (project / "shots").rename(project / f".{method}")
    errors = {
        name: round(
            abs(in_cycles.mean_color(drawn[name]) - in_cycles.mean_color(wanted[name])).max(), 1
        )
        for name in shots
    }
    print(*(f"{name}: {error}" for name, error in errors.items()), sep="\n")
    assert len(errors) > 24
    assert {name: error for name, error in errors.items() if not error <= MOST_ERROR} == {}
