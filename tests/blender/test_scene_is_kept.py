"""An export leaves simulation caches, NLA strips and combed hair as they were."""

import bpy
import numpy as np
import pytest

import meshport
from tests.scenes import add_action, add_cube, add_rig, bind, link

SIMULATIONS = ("PARTICLE_SYSTEM", "CLOTH", "SOFT_BODY", "RIGID_BODY", "NODES")
EXPORTS = {
    "scene": lambda folder: meshport.export_scene(folder / "a"),
    "vmd": lambda folder: meshport.export_vmd(folder / "a"),
    "render": lambda folder: meshport.export_obj(folder / "a", eval_mode="render"),
    "no modifiers": lambda folder: meshport.export_obj(folder / "a", apply_modifiers=False),
    "sequence": lambda folder: meshport.export_obj(folder / "a", animation=True, end_frame=3),
    "pivots": meshport.bake_pivots,
}


def add_falling_nodes(obj):
    tree = bpy.data.node_groups.new("Fall", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    start, end = (tree.nodes.new(f"GeometryNodeSimulation{s}") for s in ("Input", "Output"))
    start.pair_with_output(end)
    tree.links.new(tree.nodes.new("NodeGroupInput").outputs[0], start.inputs["Geometry"])
    fall = tree.nodes.new("GeometryNodeSetPosition")
    fall.inputs["Offset"].default_value = (0, 0, -0.1)
    tree.links.new(start.outputs["Geometry"], fall.inputs["Geometry"])
    tree.links.new(fall.outputs[0], end.inputs["Geometry"])
    tree.links.new(end.outputs["Geometry"], tree.nodes.new("NodeGroupOutput").inputs[0])
    obj.modifiers.new("Fall", "NODES").node_group = tree


def add_simulated(kind):
    """A rigged cube that falls, or drops particles. Returns it and its point cache, if any."""
    rig = add_rig()
    add_action(rig, "Walk", ["B0"])
    # Clips are then sampled in a copy of the scene, which has its rigid body world too.
    variable = rig.pose.bones["B2"].driver_add("location", 0).driver.variables.new()
    variable.type, variable.targets[0].data_path = "CONTEXT_PROP", "frame_start"
    cube = bind(add_cube(), rig)
    subdivision = cube.modifiers.new("Subdivision", "SUBSURF")
    subdivision.levels, subdivision.render_levels = 0, 1
    if kind == "RIGID_BODY":
        bpy.ops.rigidbody.object_add()
        return cube, bpy.context.scene.rigidbody_world.point_cache
    if kind == "NODES":
        add_falling_nodes(cube)
        return cube, None
    modifier = cube.modifiers.new("Simulation", kind)
    if kind == "SOFT_BODY":
        modifier.settings.use_goal = False
    if kind != "PARTICLE_SYSTEM":
        return cube, modifier.point_cache
    settings = modifier.particle_system.settings
    settings.count, settings.frame_end, settings.display_percentage = 10, 2, 60
    return cube, modifier.particle_system.point_cache


def places(obj):
    shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    if shown.particle_systems:
        return np.array([particle.location for particle in shown.particle_systems[0].particles])
    return np.array([shown.matrix_world @ vertex.co for vertex in shown.data.vertices])


@pytest.mark.parametrize("export", EXPORTS)
@pytest.mark.parametrize("kind", SIMULATIONS)
def test_a_played_simulation_keeps_its_frames(tmp_path, kind, export):
    if kind == "RIGID_BODY" and bpy.app.version >= (5, 0):
        pytest.skip("Blender 5 does not return to the cached frame, and may crash playing this")
    cube, cache = add_simulated(kind)
    scene, played = bpy.context.scene, {}
    scene.view_layers.new("Other")
    for frame in range(1, 21):
        scene.frame_set(frame)
        played[frame] = places(cube)
    scene.frame_set(12)
    before = cache and (cache.info, cache.is_baked, cache.is_outdated)
    if (kind, export) == ("RIGID_BODY", "scene"):  # the timeline's clip plays it to its end
        scene.frame_end = 20
    EXPORTS[export](tmp_path)
    assert np.allclose(places(cube), played[12], atol=1e-5)
    assert (cache and (cache.info, cache.is_baked, cache.is_outdated)) == before
    for frame in (6, 20):
        scene.frame_set(frame)
        assert np.allclose(places(cube), played[frame], atol=1e-5)


def test_leaving_a_mode_for_the_export_keeps_the_cache(tmp_path):
    cube, cache = add_simulated("CLOTH")
    bpy.ops.object.mode_set(mode="WEIGHT_PAINT")
    for frame in (*range(1, 21), 12):
        bpy.context.scene.frame_set(frame)
    before = cache.info
    meshport.export_obj(tmp_path / "a.obj")
    assert (cube.mode, cache.info) == ("WEIGHT_PAINT", before)


def test_a_sequence_plays_a_simulation_past_its_cache(tmp_path):
    add_simulated("CLOTH")
    for frame in (1, 2):
        bpy.context.scene.frame_set(frame)
    files = meshport.export_obj(tmp_path / "a", animation=True, end_frame=6).files
    assert len({path.read_text().split("\nv ")[1] for path in files if path.suffix == ".obj"}) == 6


def test_played_particles_are_exported_where_they_are(tmp_path):
    cube, _ = add_simulated("PARTICLE_SYSTEM")
    settings = cube.particle_systems[0].settings
    settings.render_type, settings.instance_object = "OBJECT", add_cube("Spark")
    settings.display_percentage = 100
    for frame in range(1, 21):
        bpy.context.scene.frame_set(frame)
    lowest = places(cube)[:, 2].min()
    meshport.export_obj(tmp_path / "a.obj", eval_mode="render")
    lines = (tmp_path / "a.obj").read_text().splitlines()
    heights = [float(line.split()[2]) for line in lines if line.startswith("v ")]
    assert min(heights) == pytest.approx(lowest, abs=0.1)


def test_combed_hair_survives_the_render_settings(tmp_path):
    cube = add_cube()
    curves = link("Curves", bpy.data.hair_curves.new("Curves"))
    curves.data.add_curves([3] * 20)
    curves.data.surface = cube
    curves.data.attributes["position"].data.foreach_set("vector", np.sin(np.arange(180.0)))
    bpy.context.view_layer.objects.active = curves
    bpy.ops.curves.convert_to_particle_system()
    settings = cube.particle_systems[0].settings
    settings.display_percentage, settings.child_type = 50, "SIMPLE"

    def hair():
        system = cube.evaluated_get(bpy.context.evaluated_depsgraph_get()).particle_systems[0]
        keys = [[tuple(key.co_local) for key in p.hair_keys] for p in system.particles]
        return cube.particle_systems[0].is_edited, keys

    before = hair()
    assert before[0]
    meshport.export_obj(tmp_path / "a.obj", eval_mode="render")
    assert hair() == before


def nla_state(animation):
    def values(item):
        kinds = ("BOOLEAN", "INT", "FLOAT", "STRING", "ENUM")
        names = [p.identifier for p in item.bl_rna.properties if p.type in kinds]
        return {name: getattr(item, name) for name in names}

    tracks = [(values(t), [values(s) for s in t.strips]) for t in animation.nla_tracks]
    return values(animation), animation.action, tracks


@pytest.mark.parametrize("export", ["scene", "vmd"])
@pytest.mark.parametrize("is_tweaked", [False, True])
def test_trimmed_nla_strips_stay_trimmed(tmp_path, export, is_tweaked):
    rig = add_rig()
    bind(add_cube(parent=rig), rig)
    add_action(rig, "Walk", ["B0"], frames=(1, 20))
    animation = rig.animation_data
    for start in (40, 1):
        track = animation.nla_tracks.new()
        strip = track.strips.new("Walk", start, animation.action)
        strip.use_sync_length = True
        strip.action_frame_start, strip.action_frame_end = 5, 10
    add_action(rig, "Wave", ["B1"])
    animation.nla_tracks.active = track
    animation.use_tweak_mode = is_tweaked
    bpy.context.scene.frame_set(3)
    before = nla_state(animation)
    assert animation.use_tweak_mode == is_tweaked
    EXPORTS[export](tmp_path)
    assert nla_state(animation) == before
