"""Pivot Painter: each part's pivot, axes and parent as one texel, for wind in a vertex shader."""

from ...feature import Feature
from .api import PIVOT

FEATURE = Feature(exporters=(PIVOT,), ui=f"{__name__}.ui")
