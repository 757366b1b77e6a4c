"""Snapshots to bytes. Nothing in here imports Blender."""
