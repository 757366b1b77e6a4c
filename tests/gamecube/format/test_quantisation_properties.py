"""Python chooses a vertex format and C fills it: they must agree, above all at a type's ends."""

from collections import Counter

import numpy as np
import pytest

from meshport import Error, Report, _native
from meshport.features.gamecube.format.config import ConfigEntry
from meshport.features.gamecube.format.vertex_formats import Format, other_formats, position_format
from tests.readers.vmd import NUMBER_TYPES, Model
from tests.snapshots import attribute, matrix, mesh_of

KINDS = ("u8", "s8", "u16", "s16")
FLOATS = Format("position", "f32")
FACES = np.arange(12, dtype=np.uint32).reshape(-1, 3)
APART = np.arange(36).reshape(-1, 3)


class Encoded(Model):
    """One mesh through the writer and the independent reader, without a file around it."""

    def __init__(self, mesh, formats, to_file=None):
        to_file = np.eye(4) if to_file is None else to_file
        as_gx = tuple(format.as_gx() for format in formats)
        encoded = _native.vmd_mesh(mesh.handle, to_file, as_gx, None, 0)
        data = encoded.data
        self.data, self.sections = data + encoded.record, {5: (0, len(data))}
        self.worst_error, self.triangles = encoded.worst_errors[-1], Counter()
        if encoded.counts["triangles"]:
            primitive = self._primitive(len(data) + 8, len(formats))
            self.triangles = counted(primitive.values[formats[-1].attribute][primitive.triangles])


def counted(triangles):
    return Counter(tuple(sorted(map(tuple, corners))) for corners in triangles.tolist())


def mesh_with(positions=APART, **fields):
    return mesh_of(positions, FACES, triangles=FACES.copy(), **fields)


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


def check(encoded, exact, format, *, is_chosen):
    nearest = steps_of(exact, format.fraction) / 2.0**format.fraction
    expected = counted(nearest[FACES])
    if format.attribute == "position":
        expected = Counter({key: n for key, n in expected.items() if len(set(key)) == 3})
    assert encoded.triangles == expected
    assert encoded.worst_error == np.abs(nearest - exact).max() <= 0.5 / 2.0**format.fraction
    if is_chosen and format.fraction < 31:
        assert not fits(exact, format.type, format.fraction + 1)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ["position", "texcoord0"])
def test_values_take_the_nearest_step_of_the_finest_format_or_do_not_fit(name, kind):
    random, refused = np.random.default_rng(KINDS.index(kind)), 0
    for _ in range(200):
        fraction = int(random.integers(32)) if random.random() < 0.3 else None
        config = {name: ConfigEntry(kind, fraction, "config.txt")}
        values = awkward_values(random, kind, 3 if name == "position" else 2)
        try:
            if name == "position":
                mesh, exact = mesh_with(values), values.astype(float)
                bounds = np.array([exact.min(axis=0), exact.max(axis=0)])
                format, offset = position_format(
                    "a", bounds, config, can_move=random.random() < 0.5
                )
                offset = np.zeros(3) if offset is None else offset
                encoded, exact = Encoded(mesh, [format], matrix(-offset)), exact - offset
            else:
                values[:, 1] = 1 - values[:, 1]
                mesh, exact = mesh_with(uv_sets=(attribute(values),)), values * [1.0, -1] + [0, 1]
                (format,) = other_formats(mesh, config, 256, Report(), normals=False)
                encoded = Encoded(mesh, [FLOATS, format])
        except Error:
            assert not fits(exact, kind, fraction or 0)
            refused += 1
        else:
            assert fraction in (None, format.fraction)
            check(encoded, exact, format, is_chosen=fraction is None)
    assert 10 < refused < 160


def test_unstated_uvs_stay_within_an_eighth_of_a_texel():
    random, types = np.random.default_rng(0), set()
    for _ in range(200):
        uvs = np.float32(random.normal(size=(12, 2)) * 10 ** random.uniform(-3, 2))
        texels = 2 ** int(random.integers(11))
        mesh = mesh_with(uv_sets=(attribute(uvs),))
        (format,) = other_formats(mesh, {}, texels, Report(), normals=False)
        assert Encoded(mesh, [FLOATS, format]).worst_error * texels <= 1 / 8
        types.add(format.type)
    assert types == {"s16", "f32"}
