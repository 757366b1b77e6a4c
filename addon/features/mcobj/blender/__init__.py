"""The half of Minecraft OBJ that needs Blender."""

from .export import write
from .importing import import_files
from .sources import read_source

__all__ = ["import_files", "read_source", "write"]
