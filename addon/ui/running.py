"""Base classes that run an operator's work and report its errors."""

from typing import Any, ClassVar

import bpy
from bpy.types import Context, Event

from ..core.report import Report, Steps, drain
from ..core.turns import Turns
from .messages import FAILURES, failed, report_warnings


class EditOperator:
    """Makes a quick, undoable change. A subclass defines `change(context, report)`."""

    bl_options: ClassVar[Any] = {"REGISTER", "UNDO"}

    def execute(self: Any, context: Context) -> Any:
        report = Report()
        try:
            self.change(context, report)
        except FAILURES as error:
            return failed(self, error)
        self.show_result(report)
        report_warnings(self, report)
        return {"FINISHED"}

    def show_result(self, report: Report) -> None:
        """Tells the user what changed. By default it says nothing."""


class ProgressOperator:
    """Runs long work: at once for scripts, or with a progress bar that Esc can cancel.

    A subclass defines `steps(context)`, which returns the work, and `finish(context, report)`.
    """

    _modal: "ModalProgress | None" = None

    def execute(self: Any, context: Context) -> Any:
        if bpy.app.background or not self.options.is_invoke:
            try:
                report = drain(self.steps(context))
            except FAILURES as error:
                return failed(self, error)
            self.finish(context, report)
            return {"FINISHED"}
        self._modal = ModalProgress(self, context, self.steps(context))
        return {"RUNNING_MODAL"}

    def modal(self: Any, context: Context, event: Event) -> Any:
        return self._modal.handle(self, context, event) if self._modal else {"CANCELLED"}

    def cancel(self, context: Context) -> None:
        if self._modal:
            self._modal.close(context)


class ModalProgress:
    """Runs steps between redraws. It takes all input, so the scene cannot change meanwhile."""

    def __init__(
        self, operator: bpy.types.Operator, context: Context, steps: Steps[Report]
    ) -> None:
        self._turns = Turns(steps)
        self._label = operator.bl_label
        self._timer = context.window_manager.event_timer_add(0.001, window=context.window)
        context.window_manager.modal_handler_add(operator)
        context.window.cursor_modal_set("WAIT")
        context.workspace.status_text_set(f"{self._label}: Reading the scene")

    def handle(
        self, operator: bpy.types.Operator, context: Context, event: bpy.types.Event
    ) -> set[str]:
        result = {"CANCELLED"}  # also after a bug, whose traceback Blender then shows
        try:
            if event.type == "ESC" and event.value == "PRESS":
                operator.report({"WARNING"}, "Cancelled; no file was changed")
            elif event.type == "TIMER":
                result = self._work(operator, context)
            else:
                result = {"RUNNING_MODAL"}
        finally:
            if result != {"RUNNING_MODAL"}:
                self.close(context)
        return result

    def close(self, context: Context) -> None:
        context.window_manager.event_timer_remove(self._timer)
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)
        self._turns.close()

    def _work(self, operator: Any, context: Any) -> set[str]:
        try:
            progress = self._turns.take()
        except StopIteration as stop:
            operator.finish(context, stop.value)
            return {"FINISHED"}
        except FAILURES as error:
            return failed(operator, error)

        def draw_status(header: Any, _: bpy.types.Context) -> None:
            header.layout.label(text=f"{self._label}: {progress.label}")
            bar = header.layout.row()
            bar.ui_units_x = 10
            bar.progress(factor=progress.fraction, text=f"{progress.fraction:.0%}")
            header.layout.label(text=" Cancel", icon="EVENT_ESC")

        context.workspace.status_text_set(draw_status)
        return {"RUNNING_MODAL"}
