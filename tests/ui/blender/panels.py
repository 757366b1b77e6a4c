"""Blender draws nothing without a window, so this notes what a panel asks for."""

from types import SimpleNamespace

import bpy

_FUNCTIONS = bpy.types.UILayout.bl_rna.functions


class Layout:
    def __init__(self):
        self.buttons = []

    def __getattr__(self, name):
        def call(*_, **keywords):
            _check(name, keywords)
            return (self, self) if name == "panel" else self

        return call

    def prop(self, owner, name, **keywords):
        _check("prop", keywords)
        assert name in owner.bl_rna.properties

    def operator(self, name, **keywords):
        _check("operator", keywords)
        self.buttons.append((name.removeprefix("meshport."), SimpleNamespace()))
        return self.buttons[-1][1]


def _check(function, keywords):
    parameters = _FUNCTIONS[function].parameters
    assert keywords.keys() <= set(parameters.keys())
    assert "icon" not in keywords or keywords["icon"] in parameters["icon"].enum_items


def drawn(panel):
    layout = Layout()
    panel.draw(SimpleNamespace(layout=layout), bpy.context)
    return layout
