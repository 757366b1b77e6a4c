"""Custom properties' names in the `textures` option and in file names."""

import re

import pytest

import meshport
from meshport.features.pivot.format.channels import Pairing, parse_pairing, property_for
from meshport.features.pivot.options import PivotOptions

NAMES = ["Heat", "heat", "a b", "a_b", " a", "a ", "a+b", "a+Index", 'a"b', '"a"', "a\\b", "a:b"]
NAMES += ["../x", "con", "a\nb", "a\u2028b", "é", "e\u0301", "風", "雨", "%s{0}$x", "x_a_None"]
NAMES += ["x" * 62 + "a", "x" * 62 + "b"]


def pairing_of(name):
    channel = property_for(parse_pairing("PivotPoint").rgb)._replace(name=name)
    return Pairing(channel, channel)


def test_every_name_survives_the_options_text():
    pairings = [pairing_of(name) for name in NAMES]
    assert PivotOptions(textures="\n".join(map(str, pairings))).pairings == pairings


def test_file_names_are_safe_and_distinct():
    files = [pairing_of(name).file_name("s" * 80, 1) + ".import" for name in NAMES]
    assert len({file.lower() for file in files}) == len(NAMES)
    assert all(re.fullmatch(r"[A-Za-z0-9._-]{1,220}", file) for file in files)


@pytest.mark.parametrize(
    ("text", "spelled"),
    [
        (" propertyHDR : Leaf Age + index ", "Propertyhdr:Leaf Age+Index"),
        ('Xaxis+Property: "Heat" ', "Xaxis+Property:Heat"),
        ('Property:"a+b" +Property:c:d', 'Property:"a+b"+Property:c:d'),
    ],
)
def test_spellings(text, spelled):
    assert str(parse_pairing(text)) == spelled


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Quaternionhdr+Index", "fills alpha too"),
        ("PivotPoint+Quaternionhdr", "must be one of"),
        ("PivotPoint+Property:Heat", "did you mean Propertyhdr"),
        ("PivotPoint+", "must be one of"),
        ("Property", "name the custom property"),
        ("Xaxis+Property: ", "name the custom property"),
        ("Xaxis:Heat", "takes no name"),
        ('Property:"Heat', "JSON string"),
        ('Property:"a"b', "JSON string"),
        ('Property:"\\q"', "JSON string"),
        ("Xaxis+Property:a+b", "double quotes"),
        ("Property:a+b", "double quotes"),
        ("Property:" + "é" * 32, "63 bytes"),
    ],
)
def test_refusals(text, words):
    with pytest.raises(meshport.Error, match=words) as caught:
        parse_pairing(text)
    assert caught.value.code == "BAD_OPTION"
