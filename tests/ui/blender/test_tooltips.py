"""Everything that the mouse can rest on explains itself."""

import bpy
import pytest

from meshport.core.report import Report
from meshport.ui.messages import summarize_warnings

pytestmark = pytest.mark.usefixtures("registered")


def without_tooltip(owner, properties):
    for each in properties:
        if not each.is_runtime:
            continue
        name = f"{owner}.{each.identifier}"
        if not each.description or each.description == each.name:
            yield name
        if each.type == "ENUM":
            yield from (f"{name}={i.identifier}" for i in each.enum_items if not i.description)
        if each.type == "POINTER":
            yield from without_tooltip(name, each.fixed_type.properties)


def test_operators_and_their_options_have_tooltips():
    names = dir(bpy.ops.meshport)
    assert "export_again" in names
    missing = []
    for name in names:
        operator = getattr(bpy.ops.meshport, name).get_rna_type()
        if operator.description in ("", "(undocumented operator)"):
            missing.append(name)
        missing += without_tooltip(name, operator.properties)
    assert missing == []


@pytest.mark.parametrize("owner", ["Scene", "Object", "Image"])
def test_settings_have_tooltips(owner):
    every = getattr(bpy.types, owner).bl_rna.properties
    ours = [each for each in every if each.identifier.startswith("meshport_")]
    assert ours
    assert list(without_tooltip(owner, ours)) == []


def test_a_greyed_out_option_names_its_switch():
    options = bpy.ops.meshport.export_obj.get_rna_type().properties
    assert options["smooth_group_bitflags"].description.endswith("Needs Smooth Groups")


def test_a_flood_of_one_warning_hides_no_other_kind():
    report = Report()
    for number in range(20):
        report.warn("FLOOD", f"flood {number}")
    report.warn("RARE", "rare")
    lines = summarize_warnings(report).splitlines()
    assert lines[:3] == ["flood 0", "rare", "flood 1"]
    assert lines[8:] == [f"The Info editor listed {len(report.warnings) - 8} more"]
