"""Builds Blender's data from a snapshot."""
