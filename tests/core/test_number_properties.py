"""The parser of numbers, beside Python's, through the readers that use it."""

import random

import numpy as np

from meshport import Report, _native
from meshport.core.report import drain
from meshport.features.mcobj.format.obj_file import read_obj

MESH = "v %s 0 0\nvn 0 0 1\nvt 0 0\nvtan 1 0 0\nf 0/0/0/0 0/0/0/0 0/0/0/0"


def read_as_positions(words, path):
    faces = (f"f {i + 1} {i + 2} {i + 3}" for i in range(0, len(words), 3))
    path.write_text("\n".join([*(f"v {word} {i} 0" for i, word in enumerate(words)), *faces]))
    ((mesh, _),) = drain(read_obj(path, Report())).parts("object", (0, 0, 0), False)
    return mesh.positions[mesh.positions[:, 1].argsort(), 0]


def is_accepted(word):
    try:
        _native.check_mesh_text((MESH % word).encode())
    except _native.Fault:
        return False
    return True


def as_float32(words):
    with np.errstate(over="ignore"):
        return np.array([float(word) for word in words]).astype(np.float32)


def spelling(chance):
    """From below the smallest float32 to the largest that OBJ takes, padded in every way."""
    digits = "0" * chance.choice([0, 0, 3, 40]) + str(chance.getrandbits(chance.randint(1, 130)))
    digits += "0" * chance.choice([0, 0, 3, 40])
    point = chance.randint(0, len(digits))
    power = chance.randint(-48, 29) - len(digits.lstrip("0")) + len(digits) - point
    exponent = chance.choice("eE") + chance.choice(["%d", "%+d", "%+06d"]) % power
    return f"{chance.choice(['', '-', '+'])}{digits[:point]}.{digits[point:]}{exponent}"


def test_any_spelling_gives_the_float_that_python_reads(tmp_path):
    chance = random.Random(0)
    words = [spelling(chance) for _ in range(15_000)]
    assert np.array_equal(read_as_positions(words, tmp_path / "a.obj"), as_float32(words))


def test_powers_far_past_a_double_give_zero_or_are_refused(tmp_path):
    zeros = ["1e-999999", "0e999999", "9" * 19 + "e-401"]
    assert read_as_positions(zeros, tmp_path / "a.obj").tolist() == [0, 0, 0]
    assert not any(map(is_accepted, ["1e401", "1e999999", "0.001e404"]))


def test_the_shortest_text_of_any_float_is_read_back(tmp_path):
    values = np.random.default_rng(0).integers(0, 2**32, 31_000, np.uint32).view(np.float32)
    limits = np.finfo(np.float32)
    edges = np.float32([limits.max, limits.min, limits.tiny, limits.smallest_subnormal])
    values = np.concatenate([edges, values[np.isfinite(values)]])[:30_000]
    words = _native.float_lines(values.reshape(-1, 1)).tobytes().decode().split()
    assert all(map(is_accepted, words))
    small = np.flatnonzero(np.abs(values) < 1e30)[:24_000]
    read = read_as_positions([words[i] for i in small], tmp_path / "a.obj")
    assert np.array_equal(read, values[small])


def test_a_word_is_a_number_when_python_makes_a_finite_float_of_it():
    chance, accepted = random.Random(1), 0
    for _ in range(20_000):
        word = "".join(chance.choices("00139+-..eE", k=chance.randint(1, 9)))
        try:
            expected = np.isfinite(as_float32([word])[0])
        except ValueError:
            expected = False
        assert is_accepted(word) == expected, word
        accepted += expected
    assert 2000 < accepted < 18_000
