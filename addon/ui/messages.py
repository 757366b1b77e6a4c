"""Shows an operator's errors and warnings to the user."""

import textwrap
from collections.abc import Sequence
from typing import Any

import bpy
from bpy.types import Context, Event, Operator, UILayout

from ..core.report import Error, Report, out_of_memory

# An operator reports these in one line. Anything else is a bug, whose traceback Blender shows.
FAILURES = (Error, OSError, MemoryError)

_MAX_SHOWN = 8  # more would not fit a laptop's screen
_POPUP_WIDTH = 520
_POPUP_LETTERS = 80


def failed(operator: bpy.types.Operator, error: Exception) -> set[str]:
    operator.report({"ERROR"}, str(out_of_memory() if isinstance(error, MemoryError) else error))
    return {"CANCELLED"}


def report_warnings(operator: Operator, report: Report, *, pop_up: bool = True) -> None:
    """Sends every warning to the Info log, and lists them in a pop-up after a click.

    The status bar alone would show only the last one.
    """
    messages = [warning.message for warning in report.warnings]
    for message in messages:
        operator.report({"WARNING"}, message)
    is_interactive = operator.options.is_invoke and not operator.options.is_repeat
    if messages and pop_up and is_interactive and not bpy.app.background:
        operators: Any = bpy.ops
        operators.meshport.show_warnings("INVOKE_DEFAULT", text=summarize_warnings(report))


def summarize_warnings(report: Report) -> str:
    """Returns as many warnings as fit a pop-up, one a line. Every code comes before any repeat."""
    kinds: dict[str, list[str]] = {}
    for warning in report.warnings:
        kinds.setdefault(warning.code, []).append(warning.message)
    turns = [(turn, text) for texts in kinds.values() for turn, text in enumerate(texts)]
    lines = [text for _, text in sorted(turns, key=lambda pair: pair[0])[:_MAX_SHOWN]]
    if more := len(turns) - len(lines):
        lines.append(f"The Info editor listed {more} more")
    return "\n".join(lines)


def _draw_paragraphs(layout: UILayout, paragraphs: Sequence[str]) -> None:
    for paragraph in paragraphs:
        column = layout.column(align=True)
        column.scale_y = 0.85
        for number, line in enumerate(textwrap.wrap(paragraph, _POPUP_LETTERS)):
            column.label(text=line, icon="BLANK1" if number else "DOT", translate=False)


class MESHPORT_OT_show_warnings(bpy.types.Operator):
    bl_idname = "meshport.show_warnings"
    bl_label = "Warnings"
    bl_description = "Read what was skipped or approximated"
    bl_options = {"INTERNAL"}  # noqa: RUF012
    __annotations__ = {
        "text": bpy.props.StringProperty(
            name="Text", description="One warning a line", options={"HIDDEN", "SKIP_SAVE"}
        )
    }

    def invoke(self, context: Context, _: Event) -> Any:
        return context.window_manager.invoke_popup(self, width=_POPUP_WIDTH)

    def draw(self: Any, _: Context) -> None:
        self.layout.label(text="Meshport finished, with warnings", icon="ERROR")
        self.layout.separator(type="LINE")
        _draw_paragraphs(self.layout, self.text.splitlines())

    def execute(self, _: Context) -> Any:
        return {"FINISHED"}


CLASSES = (MESHPORT_OT_show_warnings,)
