"""The chosen vertex formats hold their values, above all at a type's ends."""

from collections import Counter

import numpy as np
import pytest

from meshport import Error, Report
from meshport.core.report import drain
from meshport.features.gamecube.format.config import ConfigEntry
from meshport.features.gamecube.format.export import VmdExport
from meshport.features.gamecube.options import VmdOptions
from meshport.snapshot import Domain
from tests.readers.vmd import FROM_BLENDER, NUMBER_TYPES, Model
from tests.snapshots import attribute, mesh_of, scene_of

KINDS = ("u8", "s8", "u16", "s16")
FACES = np.arange(12, dtype=np.uint32).reshape(-1, 3)
APART = np.arange(36).reshape(-1, 3)


class Encoded:
    """One attribute of a mesh through the writer and the independent reader."""

    def __init__(self, folder, mesh, name, config):
        report, path = Report(), folder / "a.vmd"
        export = VmdExport(scene_of(meshes=[mesh]), None, config, VmdOptions(), report)
        path.write_bytes(drain(export.encode()))
        model = Model(path)
        (primitive,) = model.primitives
        self.name, self.worst_error = name, report.stats["worst_errors"][name]
        self.triangles = counted(primitive.values[name][primitive.triangles])
        self.offset = model.nodes[-1].local[:3, 3]
        self.type, _, fraction = report.stats["vertex_formats"]["Cube"][name].partition(" ")
        self.fraction = int(fraction or 0)


def counted(triangles):
    return Counter(tuple(sorted(map(tuple, corners))) for corners in triangles.tolist())


def mesh_with(positions=APART, **fields):
    """A mesh that has these positions in the file's axes."""
    up = attribute([(0, 0, 1)] * len(FACES), Domain.FACE)
    in_blender = positions @ FROM_BLENDER[:3, :3]
    return mesh_of(in_blender, FACES, triangles=FACES.copy(), normals=up, **fields)


def awkward_values(random, kind, width):
    """Whole and half steps, or their neighbours among the floats; one is at the type's end."""
    limits = np.iinfo(NUMBER_TYPES[kind])
    steps = random.integers(limits.min, limits.max, (12, width)) // random.choice([1, 1, 50])
    steps = steps + random.choice([0, 0.5, 0.3], steps.shape)
    steps[0, random.integers(width)] = random.choice([limits.min - 0.5, limits.max + 0.5])
    values = np.float32((steps + random.choice([0, 0, 1e5])) / 2.0 ** random.integers(-1, 34))
    return np.nextafter(values, values + random.choice(np.float32([-1, 0, 1]), values.shape))


def steps_of(values, fraction):
    return np.copysign(np.floor(np.abs(values) * 2.0**fraction + 0.5), values)


def fits(values, kind, fraction):
    limits, steps = np.iinfo(NUMBER_TYPES[kind]), steps_of(values, fraction)
    return limits.min <= steps.min() and steps.max() <= limits.max


def check(encoded, exact, *, is_chosen):
    nearest = steps_of(exact, encoded.fraction) / 2.0**encoded.fraction
    expected = counted(nearest[FACES])
    if encoded.name == "position":
        expected = Counter({key: n for key, n in expected.items() if len(set(key)) == 3})
    assert encoded.triangles == expected
    assert encoded.worst_error == np.abs(nearest - exact).max() <= 0.5 / 2.0**encoded.fraction
    if is_chosen and encoded.fraction < 31:
        assert not fits(exact, encoded.type, encoded.fraction + 1)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ["position", "texcoord0"])
def test_values_take_the_nearest_step_of_the_finest_format_or_do_not_fit(tmp_path, name, kind):
    random, outcomes = np.random.default_rng(KINDS.index(kind)), Counter()
    for _ in range(200):
        fraction = int(random.integers(32)) if random.random() < 0.3 else None
        config = {name: ConfigEntry(kind, fraction, "config.txt")}
        values = awkward_values(random, kind, 3 if name == "position" else 2)
        if name == "position":
            mesh, exact = mesh_with(values), values.astype(float)
        else:
            values[:, 1] = 1 - values[:, 1]
            mesh, exact = mesh_with(uv_sets=(attribute(values),)), values * [1.0, -1] + [0, 1]
        try:
            encoded = Encoded(tmp_path, mesh, name, config)
        except Error as error:
            outcomes[error.code] += 1
            # Where all triangles collapse, the values did fit.
            is_refused = error.code == "OUT_OF_RANGE"
            assert not (is_refused and fits(exact, kind, fraction or 0))
        else:
            outcomes["written"] += 1
            assert fraction in (None, encoded.fraction)
            offset = encoded.offset if name == "position" else 0
            check(encoded, exact - offset, is_chosen=fraction is None)
    assert outcomes["OUT_OF_RANGE"] > 10
    assert outcomes["written"] > 40


def test_unstated_uvs_stay_within_an_eighth_of_a_texel(tmp_path):
    """A mesh without a texture is taken to get one of 256 texels."""
    random, types = np.random.default_rng(0), set()
    for _ in range(200):
        uvs = np.float32(random.normal(size=(12, 2)) * 10 ** random.uniform(-3, 2))
        encoded = Encoded(tmp_path, mesh_with(uv_sets=(attribute(uvs),)), "texcoord0", {})
        assert encoded.worst_error * 256 <= 1 / 8
        types.add(encoded.type)
    assert types == {"s16", "f32"}
