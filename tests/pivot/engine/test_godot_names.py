"""Godot loads a bake in which everything has an awkward name."""

import pytest

import meshport
from tests.names import NAMES, build_named_scene
from tests.pivot.engine import godot, godot4
from tests.scenes import reset


@pytest.mark.release
@pytest.mark.parametrize(("engine", "version"), [(godot, 3), (godot4, 4)])
def test_godot_draws_every_part(tmp_path, engine, version):
    engine.program()
    (tmp_path / "project.godot").write_text(f"config_version={version + 1}\n")
    reset()
    build_named_scene()
    meshport.bake_pivots(tmp_path / "bake", name="".join(NAMES))
    engine.import_project(tmp_path)
    (scene,) = tmp_path.glob(f"bake/*_wind_godot{version}.tscn")
    shot = godot.Shot(f"bake/{scene.name}", (len(NAMES) - 1, 0), 4, pixels=(1024, 64))
    covered = engine.draw(tmp_path, {"all": shot})["all"][32, :, 3] > 0
    assert (covered[1:] & ~covered[:-1]).sum() == len(NAMES)
