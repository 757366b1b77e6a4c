"""Exports a table of materials, and rebuilds each file in Blender for the judge to draw."""

import bpy
import numpy as np

import meshport
from tests import scenes
from tests.materials import judge
from tests.materials.wiring import Graph
from tests.readers.scene import Scene

FORMATS = "obj", "scene"


def round_trip(table, folder, formats=FORMATS, side=judge.CELL_PIXELS, **options):
    """Returns the judge's pictures of the "source" and of each format."""
    judge.lay_out(table, folder)
    if "obj" in formats:
        meshport.export_obj(folder / "obj" / "table.obj", pbr_extensions=True, **options)
    if "scene" in formats:
        path = folder / "scene" / "table.scene"
        meshport.export_scene(path, axes="blender", textures="copy", **options)
    pictures = {"source": judge.draw(len(table), side)}
    for name in formats:
        scenes.reset()
        {"obj": _load_obj, "scene": _load_scene}[name](folder / name / f"table.{name}")
        pictures[name] = judge.draw(len(table), side)
    return pictures


def _load_obj(path):
    """Blender's importer reads every map as sRGB, so those that hold numbers are set right."""
    bpy.ops.wm.obj_import(filepath=str(path))
    for material in bpy.data.materials:
        for link in material.node_tree.links:
            is_data = link.to_socket.name in ("Roughness", "Metallic", "Color")
            if link.from_node.type == "TEX_IMAGE" and is_data:
                link.from_node.image = image = link.from_node.image.copy()
                image.colorspace_settings.name = "Non-Color"


def _load_scene(path):
    """Shades each node as docs/scene.md says, with the file's own normals and tangents."""
    for node in Scene(path).drawn:
        mesh = node.mesh
        vertices, uvs, normals, tangents = mesh.faces.reshape(-1, 4).T
        data = bpy.data.meshes.new(node.name)
        data.from_pydata(mesh.positions.tolist(), [], mesh.faces[..., 0].tolist())
        data.uv_layers.new().uv.foreach_set("vector", mesh.uvs[uvs].ravel())
        colors = mesh.colors if node.material.values["VertexColor"] else None
        # The bitangent is worked out in the world, where a mirror turns it round.
        signs = 1, 1, 1, np.sign(np.linalg.det(node.world))
        for name, values in {
            "file normal": np.pad(mesh.normals[normals], ((0, 0), (0, 1))),
            "file tangent": mesh.tangents[tangents] * signs,
            "file color": np.ones((len(vertices), 4)) if colors is None else colors[vertices],
        }.items():
            data.attributes.new(name, "FLOAT_COLOR", "CORNER").data.foreach_set(
                "color", values.ravel()
            )
        obj = scenes.link(node.name, data, matrix_world=node.world.tolist())
        _shade(Graph(obj), node.material)


def _shade(g, material):
    values = material.values

    def texture(name):
        """Returns its colour and its alpha."""
        if name not in material.textures:
            return (g.add("CombineXYZ", 1, 1, 1), 1)
        image = bpy.data.images.load(str(material.textures[name]))
        image.colorspace_settings.name = "sRGB" if name in ("Albedo", "Emission") else "Non-Color"
        image.alpha_mode = "CHANNEL_PACKED"
        extension = values["Wrap"].replace("CLAMP", "EXTEND")
        interpolation = "Closest" if values["Filter"] == "NEAREST" else "Linear"
        return g.add(
            "TexImage", image=image, extension=extension, interpolation=interpolation
        ).outputs

    normal, tangent, paint = (
        g.add("Attribute", attribute_name=f"file {name}") for name in ("normal", "tangent", "color")
    )
    color, alpha = texture("Albedo")
    alpha = g.math(
        "MULTIPLY", g.math("MULTIPLY", alpha, values["AlbedoColor"][3]), paint.outputs["Alpha"]
    )
    by_mode = {"OPAQUE": 1, "BLEND": alpha}
    by_mode["MASK"] = g.math("GREATER_THAN", alpha, values["AlphaCutoff"] - 1e-6)
    if "Normal" in material.textures:
        normal = g.vectors("NORMALIZE", normal)
        slopes = g.vectors("MULTIPLY_ADD", texture("Normal")[0], (2, 2, 2), (-1, -1, -1))
        x, y, z = g.add("SeparateXYZ", slopes).outputs
        across = g.vectors("CROSS_PRODUCT", normal, tangent)
        across = g.vectors("MULTIPLY", across, tangent.outputs["Alpha"])
        flat = g.vectors("MULTIPLY_ADD", across, y, g.vectors("MULTIPLY", tangent, x))
        normal = g.vectors("MULTIPLY_ADD", normal, z, flat)
    spaces = {"convert_from": "OBJECT", "convert_to": "WORLD"}
    g.set(
        Base_Color=g.times(g.times(color, values["AlbedoColor"]), paint),
        Alpha=by_mode[values["BlendMode"]],
        Roughness=g.math("MULTIPLY", texture("Roughness")[0], values["RoughnessValue"]),
        Metallic=g.math("MULTIPLY", texture("Metallic")[0], values["MetallicValue"]),
        Emission_Color=g.times(texture("Emission")[0], values["EmissionColor"]),
        Emission_Strength=values["EmissionIntensity"],
        Normal=g.add("VectorTransform", normal, vector_type="NORMAL", **spaces),
    )
