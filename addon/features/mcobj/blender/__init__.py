"""The half of Minecraft OBJ that needs Blender."""

from .export import write
from .importing import import_files

__all__ = ["import_files", "write"]
