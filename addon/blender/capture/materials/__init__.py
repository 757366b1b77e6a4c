"""The one material reader. It walks back from the active output, and never scans for images."""

from .reader import read_material

__all__ = ["read_material"]
