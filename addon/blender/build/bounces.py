"""Lets Cycles see through many layers of cut-outs."""

import bpy

from ...core.report import Report


def allow_transparent_layers(count: int, report: Report) -> None:
    """Raises Cycles' transparent bounces to `count`. Past its default of 8, holes turn black."""
    cycles = getattr(bpy.context.scene, "cycles", None)
    if cycles and cycles.transparent_max_bounces < count:
        cycles.transparent_max_bounces = count
        report.stats["transparent_bounces_raised_to"] = count
