"""Options as Blender properties: declaring them, reading them back and drawing them.

Limits are soft, because Blender would clamp silently where the options refuse. An option that can
be Auto is an extra choice in a menu, empty text, or else has a second property `<name>_auto`.
"""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy import props

from ..core.options import Choices, Spec, specs
from .list_rows import line_accessors

_AUTO = "AUTO"
_DIALOG_ROWS = 17  # what a file browser of the default size shows, below the presets
_CHECKBOX_LETTERS = 17  # a longer label needs more than the right column
_LIST_ROWS = 12  # in the dialog; scripts may give any number of lines


def declare(options_class: type) -> dict[str, Any]:
    """Returns the annotations of an operator that takes these options."""
    annotations: dict[str, Any] = {}
    labels = {spec.name: spec.label for spec in specs(options_class)}
    for spec in specs(options_class):
        tooltip = f"{spec.help}.\nNeeds {labels[spec.needs]}" if spec.needs else spec.help
        annotations[spec.name] = _property(spec, tooltip)
        if _has_auto_switch(spec):
            annotations[f"{spec.name}_auto"] = props.BoolProperty(
                name="Auto", description=tooltip, default=True
            )
        if spec.count is None:
            annotations |= {f"{spec.name}_{row}": _row(spec, row) for row in range(_LIST_ROWS)}
    return annotations


def read(options_class: type, properties: Any) -> dict[str, object]:
    return {spec.name: _get_value(spec, properties) for spec in specs(options_class)}


def fill(options_class: type, properties: Any, values: Mapping[str, Any]) -> None:
    """Restores values that `read` returned, except for properties that the caller has set."""
    for spec in specs(options_class):
        names = [spec.name, f"{spec.name}_auto"] if _has_auto_switch(spec) else [spec.name]
        if spec.group and spec.name in values and not any(map(properties.is_property_set, names)):
            with suppress(TypeError, ValueError):  # a choice that only a later version has
                _set_value(spec, properties, values[spec.name])


def copy(options_class: type, source: Any, button: Any) -> None:
    """Gives an operator's button the values that a panel shows, with their Auto switches."""
    for spec in specs(options_class):
        _set_value(spec, button, _get_value(spec, source))


def draw(
    layout: Any,
    options_class: type,
    properties: Any,
    *,
    hidden: tuple[str, ...] = (),
    rows: int = _DIALOG_ROWS,
) -> None:
    """Draws a collapsible panel for each group of options, as Blender's own exporters do.

    The first panels start open, as many as fit into `rows` together with every header.
    """
    layout.use_property_split = True
    layout.use_property_decorate = False
    groups: dict[str, list[Spec]] = {}
    for spec in specs(options_class):
        if spec.group and spec.name not in hidden:
            groups.setdefault(spec.group, []).append(spec)
    rows -= len(groups)
    for group, members in groups.items():
        rows -= len(members)
        name = f"MESHPORT_{options_class.__name__}_{group}"
        header, body = layout.panel(name, default_closed=rows < 0)
        header.label(text=group)
        for spec in members if body else ():
            column = body.column()
            column.enabled = not spec.needs or getattr(properties, spec.needs)
            _draw_option(column, spec, properties)


def path_property(description: str, *flags: str, is_folder: bool = False) -> Any:
    """Declares a `filepath` or a `directory` that accepts paths starting with //."""
    known: Any = bpy.types.Property.bl_rna.properties
    options: Any = {"SKIP_PRESET", *flags}
    if "is_path_supports_blend_relative" in known:
        options.add("PATH_SUPPORTS_BLEND_RELATIVE")
    return props.StringProperty(
        name="Folder" if is_folder else "File Path",
        description=description,
        subtype="DIR_PATH" if is_folder else "FILE_PATH",
        options=options,
    )


def filter_property(suffixes: Iterable[str]) -> Any:
    return props.StringProperty(
        name="Filter",
        description="Which files the browser lists",
        default=";".join(f"*{suffix}" for suffix in suffixes),
        options={"HIDDEN"},
    )


def menu_items(choices: Choices) -> list[Any]:
    return [(value, label, tooltip) for value, (label, tooltip) in choices.items()]


def attach(stack: ExitStack, owner: type, name: str, declared: Any) -> None:
    """Adds a property to one of Blender's own types, until the stack closes."""
    setattr(owner, name, declared)
    stack.callback(delattr, owner, name)


def _has_auto_switch(spec: Spec) -> bool:
    return spec.auto and spec.type in (bool, int, float)


def _is_auto(spec: Spec, properties: Any) -> bool:
    """Tells whether an option is on Auto. A script that sets only the value switches Auto off."""
    switch = f"{spec.name}_auto"
    only_value = properties.is_property_set(spec.name) and not properties.is_property_set(switch)
    return getattr(properties, switch) and not only_value


def _property(spec: Spec, tooltip: str) -> Any:
    common: dict[str, Any] = {"name": spec.label, "description": tooltip}
    if not spec.group:
        common["options"] = {"HIDDEN", "SKIP_PRESET", "SKIP_SAVE"}
    if spec.choices and spec.count == 1:
        auto = {_AUTO: ("Auto", "Use what fits the scene")} if spec.auto else {}
        items = menu_items({**auto, **spec.choices})
        return props.EnumProperty(items=items, default=spec.default or _AUTO, **common)
    if spec.type is Path:
        common["description"] += ".\nWithin a file browser, type or paste the path"
        return props.StringProperty(subtype="FILE_PATH", **common)
    if spec.type is str:
        text = "\n".join(spec.default) if spec.count is None else spec.default
        return props.StringProperty(default=text or "", **common)

    default = spec.suggestion if spec.auto else spec.default
    if default is not None:
        common["default"] = default
    if spec.type is bool:
        return props.BoolProperty(**common)
    for key, limit in (("soft_min", spec.min), ("soft_max", spec.max)):
        if limit is not None:
            common[key] = spec.type(limit)
    if spec.type is float and spec.count == 1 and 0 < (default or 0) < 0.01:
        common |= {"precision": 4, "step": 0.01}  # Blender's own would show 0.00
    if spec.count == 1:
        return (props.IntProperty if spec.type is int else props.FloatProperty)(**common)
    vector = props.IntVectorProperty if spec.type is int else props.FloatVectorProperty
    return vector(size=spec.count, subtype="XYZ", **common)


def _row(spec: Spec, row: int) -> Any:
    options: Any = {"HIDDEN", "SKIP_PRESET", "SKIP_SAVE"}
    return props.StringProperty(
        name=spec.label, description=spec.help, options=options, **line_accessors(spec.name, row)
    )


def _get_value(spec: Spec, properties: Any) -> object:
    value = getattr(properties, spec.name)
    if (_has_auto_switch(spec) and _is_auto(spec, properties)) or (spec.choices and value == _AUTO):
        return None
    if spec.type is not float:
        return list(value) if spec.count not in (None, 1) else value
    # Blender keeps 0.1 as a float32. Its shortest spelling is what the user typed.
    if spec.count == 1:
        return float(str(np.float32(value)))
    return [float(str(np.float32(item))) for item in value]


def _set_value(spec: Spec, properties: Any, value: object) -> None:
    if _has_auto_switch(spec):
        setattr(properties, f"{spec.name}_auto", value is None)
    if value is not None:
        setattr(properties, spec.name, value)
    elif spec.choices:
        setattr(properties, spec.name, _AUTO)
    elif not _has_auto_switch(spec):
        setattr(properties, spec.name, "")  # Blender would offer the text typed in another file


def _draw_option(layout: bpy.types.UILayout, spec: Spec, properties: Any) -> None:
    if spec.count is None:
        rows = min(len(getattr(properties, spec.name).splitlines()) + 1, _LIST_ROWS)
        for line in range(rows):
            layout.prop(properties, f"{spec.name}_{line}", text=" " if line else spec.label)
    elif _has_auto_switch(spec):
        layout.row(heading=spec.label).prop(properties, f"{spec.name}_auto")
        if not _is_auto(spec, properties):
            layout.prop(properties, spec.name, text=spec.label if spec.type is bool else " ")
    elif spec.auto and spec.type is str and not spec.choices:
        layout.prop(properties, spec.name, placeholder="Auto")
    elif spec.type is bool and len(spec.label) > _CHECKBOX_LETTERS:
        row = layout.row()
        row.use_property_split, row.alignment = False, "RIGHT"
        row.prop(properties, spec.name)
    else:
        layout.prop(properties, spec.name)
