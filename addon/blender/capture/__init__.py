"""Reads Blender's evaluated scene into a snapshot."""
