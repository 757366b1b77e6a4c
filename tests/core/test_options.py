from pathlib import Path

import numpy as np
import pytest

import meshport
from meshport.cli import main
from meshport.core.options import make_options
from meshport.features.mcobj.options import ObjOptions


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"scale": 0}, "scale is 0; it must be at least 1e-06"),
        ({"scale": float("nan")}, "finite"),
        ({"scale": "2"}, "a number"),
        ({"scale": True}, "a number"),
        ({"scale": None}, "a number"),
        ({"z_up": "no"}, "True or False"),
        ({"path_mode": "move"}, "one of copy, auto"),
        ({"export_offset": (1, 2)}, "3 numbers"),
        ({"export_offset": 1}, "3 numbers"),
        ({"bounds_min": (0, 0, 0.5), "bounds_max": (1, 1, 1)}, "whole number"),
        ({"bounds_min": (0, 0, 2**31), "bounds_max": (1, 1, 1)}, "32-bit"),
        ({"bounds_min": (0, 0, 0)}, "two corners"),
        ({"center": True, "export_offset": (0, 0, 0)}, "not both"),
        ({"split_block": True}, r"did you mean split_blocks\?"),
    ],
)
def test_a_bad_value_is_refused_by_name(values, message):
    with pytest.raises(meshport.Error, match=message) as caught:
        make_options(ObjOptions, values)
    assert caught.value.code == "BAD_OPTION"


def test_good_values_get_their_declared_types():
    given = ObjOptions(scale=2, export_offset=np.arange(3), path_mode="COPY", bounds_from="a.obj")
    expected = (2.0, (0.0, 1.0, 2.0), "copy", Path("a.obj"))
    assert repr((given.scale, given.export_offset, given.path_mode, given.bounds_from)) == repr(
        expected
    )


@pytest.mark.parametrize(
    "arguments",
    [[], ["obj"], ["obj", "-o", "x.obj"], ["obj", "a.blend", "-o", "x.obj", "--scale", "0"]],
)
def test_wrong_usage_exits_with_2(arguments, capsys):
    assert main(arguments) == 2
    assert capsys.readouterr().err
