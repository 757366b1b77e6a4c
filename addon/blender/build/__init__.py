"""A snapshot as Blender's data: the way back from a format."""
